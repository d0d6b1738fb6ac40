"""What an Arm guest needs beside its kernel: arm64 programs, and a device tree with its PMUs."""

import fcntl
import subprocess
from pathlib import Path

from emulator.host.kernel import CACHE
from emulator.host.system import ROOT, fail, say

PACKAGES = ["bash", "busybox-static", "coreutils", "dash", "grep", "gzip", "linux-perf", "procps",
            "python3", "sed", "tar", "util-linux"]
# model/arm64/lab.h has the same windows, and the models the same order of pages.
WINDOWS, WINDOW_SIZE = 0x6000000000, 0x40000000
CORESIGHT_PMUS = 5
FIRST_FREE_INTERRUPT = 200


def programs() -> Path:
    """A tree of Debian's arm64 packages, which the guest lays over the host's files."""
    tree = CACHE / "arm64-programs"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "arm64-programs.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not tree.exists():
            say("fetching Debian's arm64 packages")
            fetch = [str(ROOT.parents[1] / "packaging/fetch-arm64"), str(tree), *PACKAGES]
            if subprocess.run(fetch, stdout=2).returncode:
                fail("could not fetch " + " ".join(PACKAGES))
    return tree


def region(address: int, size: int) -> str:
    return f"reg = /bits/ 64 <{address:#x} {size:#x}>;"


def pmu_nodes(machine: str, socket: int, cpus: range) -> list[str]:
    """The bindings are those in the kernel's Documentation/devicetree/bindings/perf."""
    window = WINDOWS + socket * WINDOW_SIZE
    if machine == "graviton":
        return [f'pmu@{window:x} {{ compatible = "arm,cmn-700"; {region(window, WINDOW_SIZE)} '
                f"interrupts = <0 {FIRST_FREE_INTERRUPT + socket} 4>; "
                f"numa-node-id = <{socket}>; }};"]
    owners = " ".join(f"&{{/cpus/cpu@{cpu}}}" for cpu in cpus)
    return [f'pmu@{page:x} {{ compatible = "arm,coresight-pmu"; {region(page, 0x1000)} '
            f"reg-io-width = <8>; cpus = <{owners}>; }};"
            for page in range(window, window + CORESIGHT_PMUS * 0x1000, 0x1000)]


def add_pmus(tree: Path, machine: str, cpus: int) -> None:
    """Amends the compiled device tree that QEMU has made."""
    source = subprocess.check_output(["dtc", "-q", "-I", "dtb", "-O", "dts", tree], text=True)
    nodes = [node for socket in (0, 1) for node in
             pmu_nodes(machine, socket, range(socket * cpus // 2, (socket + 1) * cpus // 2))]
    subprocess.run(["dtc", "-q", "-I", "dts", "-O", "dtb", "-o", tree], text=True, check=True,
                   input=source + "/ {\n" + "\n".join(nodes) + "\n};\n")
