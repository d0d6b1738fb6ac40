"""Builds a guest kernel from Debian's source, the hooks and the model, in the cache."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple, TextIO

from emulator.host.edits import MissingAnchor
from emulator.host.hooks import HOOKS
from emulator.host.system import ROOT, fail, install, say

VERSIONS = list(HOOKS["x86"])
CACHE = Path(os.environ.get("LAB_CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pmu-lab").resolve()

PRISTINE = ".pristine"  # This folder of a tree keeps the hooked files as Debian ships them.
# The hooks put statements ahead of declarations, of which Linux 6.1 warns.
MAKE = ["make", "KCFLAGS=-Wno-declaration-after-statement"]


class Kernel(NamedTuple):
    version: str
    arch: str = "x86"  # This is the kernel's name for it.

    @property
    def is_arm(self) -> bool:
        return self.arch == "arm64"

    @property
    def name(self) -> str:
        return self.version + ("-arm64" if self.is_arm else "")

    @property
    def qemu(self) -> str:
        return "qemu-system-aarch64" if self.is_arm else "qemu-system-x86_64"


def packages_for(kernel: Kernel) -> list[str]:
    own = (["qemu-system-arm", "gcc-aarch64-linux-gnu", "device-tree-compiler"] if kernel.is_arm
           else ["qemu-system-x86", "busybox-static"])
    return [f"linux-source-{kernel.version}", *own, "gcc", "libc6-dev", "make", "flex", "bison",
            "bc", "libelf-dev", "xz-utils"]


def own_files(kernel: Kernel) -> dict[str, bytes]:
    """What the lab adds to a kernel tree, by its path there."""
    sources, configs = sorted((ROOT / "model").iterdir()), [ROOT / "kernel.config"]
    if kernel.is_arm:
        sources = sorted([*(ROOT / "model/arm64").iterdir(), *(ROOT / "model").glob("seed.*")])
        configs.append(ROOT / "kernel-arm64.config")
    model = f"arch/{kernel.arch}/lab"
    files = {f"{model}/{path.name}": path.read_bytes() for path in sources
             if path.suffix in (".c", ".h") or path.name == "Kbuild"}
    files[f"arch/{kernel.arch}/include/asm/lab_hooks.h"] = files.pop(f"{model}/lab_hooks.h")
    files["lab.config"] = b"".join(path.read_bytes() for path in configs)
    return files


def hooked_files(tree: Path, kernel: Kernel) -> dict[str, bytes]:
    """Each file that has hooks, or once had, as it should be now."""
    hooks, pristine = HOOKS[kernel.arch][kernel.version], tree / PRISTINE
    for name in hooks:
        if not (tree / name).exists():
            fail(f"Linux {kernel.name} has no {name}; adapt {ROOT}/host/hooks.py")
        if not (pristine / name).exists():
            write_if_changed(pristine / name, (tree / name).read_bytes())
    files = {}
    for path in filter(Path.is_file, pristine.rglob("*")):
        name, text = str(path.relative_to(pristine)), path.read_text("utf-8")
        try:
            for edit in hooks.get(name, []):
                text = edit(text)
        except MissingAnchor as error:
            fail(f"cannot hook {name} of Linux {kernel.name}: {error}; adapt {ROOT}/host/hooks.py")
        files[name] = text.encode()
    return files


def write_if_changed(path: Path, content: bytes) -> None:
    """Leaves an unchanged file alone, so that make rebuilds only what was edited."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def step(log: TextIO, folder: Path, *command: str | Path) -> None:
    if subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log,
                      stderr=log).returncode:
        lines = [line for line in Path(log.name).read_text().splitlines()
                 if not line.startswith(("  CC ", "  AR "))]
        fail(f"the kernel build failed; {log.name} ends with:\n" + "\n".join(lines[-40:]))


def build(kernel: Kernel, source: Path, files: dict[str, bytes], image: Path, log: TextIO) -> None:
    tree = CACHE / f"linux-{kernel.name}-{source.stat().st_size}"
    log.truncate(0)
    if tree.exists():
        say(f"rebuilding Linux {kernel.name}")
    else:
        say(f"building Linux {kernel.name}; the first time takes about 12 minutes of CPU time")
        unpacked = CACHE / f"unpacking-{kernel.name}"
        shutil.rmtree(unpacked, ignore_errors=True)
        unpacked.mkdir()
        step(log, unpacked, "tar", "-xf", source, "--strip-components=1")
        unpacked.rename(tree)
    for name, content in (hooked_files(tree, kernel) | files).items():
        write_if_changed(tree / name, content)
    make = [*MAKE, f"-j{len(os.sched_getaffinity(0))}"]
    if kernel.is_arm:
        make += ["ARCH=arm64", "CROSS_COMPILE=aarch64-linux-gnu-"]
    step(log, tree, *make, "KCONFIG_ALLCONFIG=lab.config", "allnoconfig")
    if kernel.is_arm:
        step(log, tree, *make, "Image")
        (tree / "arch/arm64/boot/Image").rename(image)
    else:
        step(log, tree, *make, "vmlinux")
        step(log, tree, "strip", "-o", "vmlinux.stripped", "vmlinux")
        (tree / "vmlinux.stripped").rename(image)


def image_of(kernel: Kernel) -> Path:
    """The guest kernel for the sources as they are now, built if need be.

    An image is named for its inputs and never changes, so only a build takes the lock.
    """
    if kernel.version not in HOOKS[kernel.arch]:
        fail(f"the Arm servers boot only Linux {' and '.join(HOOKS[kernel.arch])}")
    source = Path(f"/usr/src/linux-source-{kernel.version}.tar.xz")
    if not source.exists() or not shutil.which(kernel.qemu):
        install(packages_for(kernel))
    files = own_files(kernel)
    hooks = [(ROOT / "host" / name).read_bytes() for name in ("edits.py", "hooks.py")]
    digest = hashlib.sha256(repr((source.stat().st_size, files, hooks)).encode()).hexdigest()
    image = CACHE / f"vmlinux-{kernel.name}-{digest[:16]}"
    if not image.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # The log is the lock, so a make that outlives this process still holds it.
        with open(CACHE / f"build-{kernel.name}.log", "a") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            if not image.exists():
                install(packages_for(kernel))
                build(kernel, source, files, image, log)
    return image
