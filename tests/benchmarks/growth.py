"""How the work of planning and replaying grows with events, CPUs, cgroups and file size."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.meter import Row, cpu_clock, resident_mebibytes
from harness import EXPORTER, ROOT, Daemon, wait_for
from soak.stage import PMUS, Stage, writable_cgroup

MEBIBYTE = 1 << 20
CPUS = "file /sys/devices/system/cpu"
NODES = "file /sys/devices/system/node"


def amended_ice_lake(file: Path, lines: Sequence[str]) -> str:
    """Saves the recording with further lines, which override earlier ones, and gives its flag."""
    recorded = (ROOT / "tests/recordings/icx.rec").read_text().removesuffix("end\n")
    file.write_text(recorded + "".join(f"{line}\n" for line in lines) + "end\n")
    return f"--replay={file}"


def more_cpus(count: int) -> list[str]:
    """The recording has CPUs 0 to 7. The new ones are the second socket's, and have no readings."""
    lines = [f"{CPUS}/online 0-{count - 1}", f"{CPUS}/present 0-{count - 1}",
             f"{NODES}/node1/cpulist 4-{count - 1}"]
    for cpu in range(8, count):
        place = {"physical_package_id": 1, "die_id": 0, "core_id": cpu // 2}
        lines += [f"{CPUS}/cpu{cpu}/topology/{name} {value}" for name, value in place.items()]
    return lines


def set_of(pmu: str, count: int) -> dict[str, object]:
    return {"sets": {"many": {"events": [f"{pmu}/event={1 + number % 160},umask={number // 160}/"
                                         for number in range(count)]}}}


def saved(folder: Path, config: dict[str, object]) -> str:
    (folder / "config.yaml").write_text(json.dumps(config))
    return f"--config.file={folder}/config.yaml"


def cost_of(*arguments: str) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of a command."""
    child = subprocess.Popen([EXPORTER, *arguments], stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def planning(folder: Path) -> Iterator[Row]:
    replay = amended_ice_lake(folder / "icx.rec", [])
    many, few = (cost_of("check", replay, saved(folder, set_of("uncore_cha", count)))[0]
                 for count in (3986, 399))
    yield Row("`check` of 3,986 uncore events", "CPU s", many, "399 events", few)

    replay = amended_ice_lake(folder / "large.rec", more_cpus(768))
    seconds, _ = cost_of("check", replay, saved(folder, set_of("cpu", 363)))
    yield Row("`check` of 363 core events on 768 CPUs", "CPU s", seconds)


def cgroups_after_replans(folder: Path) -> Iterator[Row]:
    units = " ".join(f"unit{number}.service/{100 + number}" for number in range(64))
    replay = amended_ice_lake(folder / "cgroups.rec", [
        *more_cpus(512), "file /sys/fs/cgroup/cgroup.controllers cpu",
        "folder /sys/fs/cgroup/ system.slice/2", f"folder /sys/fs/cgroup/system.slice/ {units}"])
    with Daemon(replay, "--collector.cgroup") as daemon:
        for reloads in range(1, 5):
            daemon.process.send_signal(signal.SIGHUP)
            wait_for(lambda: daemon.log().count("reloaded") == reloads, "the reload")
            assert daemon.scrape().value("pmu_cgroups", state="counted") == 64
        yield Row("64 cgroups on 512 threads, after four replans", "MiB",
                  resident_mebibytes(daemon.process.pid))


def churn(folder: Path) -> Iterator[Row]:
    parent = writable_cgroup()
    assert parent, "this needs root and cgroup v2"
    with Stage(folder, parent) as stage:
        stage.write(f"{PMUS}/cpu/format/umask", "config1:8-15")
        config = set_of("cpu", 2000) | {
            "collectors": {"cgroup": {"enabled": True, "multiplex": True, "patterns": ["/*"]}}}
        with Daemon(*stage.flags, saved(folder, config)) as daemon:
            clocks = [cpu_clock(pid) for pid in daemon.pids()]
            before = sum(map(time.clock_gettime, clocks))
            for number in range(30):
                (stage.cgroups / f"job{number}").mkdir()
                time.sleep(2)
            seconds = sum(map(time.clock_gettime, clocks)) - before
            assert daemon.scrape().value("pmu_cgroups", state="counted") >= 20
    yield Row("A minute of cgroup churn beside 2,000 events", "CPU s", seconds)


def long_replay(folder: Path) -> Iterator[Row]:
    readings = [" ".join(["read", *[str(second * 1_000_000_007)] * 7]) for second in range(1, 301)]
    track = "\n".join(readings)
    count = 254 * MEBIBYTE // (len(track) + 50)
    file = folder / "long.rec"
    amended_ice_lake(file, [])
    with file.open("r+") as text:
        text.seek(file.stat().st_size - len("end\n"))
        text.writelines(f'source "cpu {8 + number}" 0xc0 0x3c 0x300 0x4f2e 0x412e\n{track}\n'
                        for number in range(count))
        text.write("end\n")
    _, mebibytes = cost_of("check", f"--replay={file}")
    yield Row("Replaying a long recording", "MiB", mebibytes,
              "the file", file.stat().st_size / MEBIBYTE)


def with_size(folder: Path) -> Iterator[Row]:
    for part in planning, cgroups_after_replans, churn, long_replay:
        yield from part(folder)
