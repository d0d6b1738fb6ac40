"""What it costs to count cgroups, on this kernel, with software events as stand-ins."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.growth import amended_ice_lake, more_cpus, saved
from benchmarks.meter import PAUSE, TOOLS, Row, cpu_clock, resident_mebibytes
from benchmarks.slowdown import slowdown
from harness import Daemon
from soak.stage import Stage, writable_cgroup

CGROUPS = 512
CYCLES = "pmu_cgroup_cycles_total"


def flags_for(stage: Stage, method: str) -> list[str | Path]:
    own = {"enabled": True, "method": method, "patterns": ["/*"], "max_cgroups": CGROUPS}
    return [*stage.flags,
            saved(stage.folder, {"default_collectors": False, "collectors": {"cgroup": own}})]


def cpu_seconds(pids: list[int]) -> float:
    return sum(time.clock_gettime(cpu_clock(pid)) for pid in pids)


def descriptors(daemon: Daemon) -> int:
    return sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in daemon.pids())


def switches(stage: Stage, cgroups: list[Path]) -> Iterator[Row]:
    for name, method, placed in [
            ("between two of 512 cgroups", "bpf", cgroups),
            ("within one of them", "bpf", cgroups[:1] + cgroups),
            ("between two, with `method: perf`", "perf", cgroups)]:
        flags = [str(flag) for flag in flags_for(stage, method)]
        yield from slowdown(name, 25, flags, placed, ["switches"])


def scrapes(stage: Stage, cgroups: list[Path]) -> Iterator[Row]:
    """Every cgroup runs between two scrapes, which is the most work for BPF."""
    def run_in_each() -> None:
        if os.fork() == 0:
            for cgroup in cgroups:
                (cgroup / "cgroup.procs").write_text("0")
                time.sleep(1e-5)
            os._exit(0)
        os.wait()

    with Daemon(*flags_for(stage, "bpf")) as bpf, Daemon(*flags_for(stage, "perf")) as perf:
        spent: dict[Daemon, list[float]] = {bpf: [], perf: []}
        for _ in range(41):
            run_in_each()
            time.sleep(PAUSE)
            for daemon, times in spent.items():
                pids = daemon.pids()
                before = cpu_seconds(pids)
                daemon.get("/metrics")
                times.append(1000 * (cpu_seconds(pids) - before))
        assert all(len(daemon.scrape().select(CYCLES)) == CGROUPS for daemon in spent)
        ours, theirs = (sorted(times)[len(times) // 2] for times in spent.values())
    yield Row("CPU time a scrape, 512 cgroups", "ms", ours, "`method: perf`", theirs)


def churn(stage: Stage) -> Iterator[Row]:
    seconds = 60
    with Daemon(*flags_for(stage, "bpf")) as daemon:
        pids = daemon.pids()
        started, before = time.monotonic(), cpu_seconds(pids)
        for job in range(10 * seconds):
            (stage.cgroups / f"passing-{job}").mkdir()
            stage.run_in(f"passing-{job}")
            if job >= 10:
                (stage.cgroups / f"passing-{job - 10}").rmdir()
            if job % 150 == 149:
                daemon.get("/metrics")
            time.sleep(max(started + (job + 1) / 10 - time.monotonic(), 0))
        share = (cpu_seconds(pids) - before) / (time.monotonic() - started)
    yield Row("Ten cgroups made and removed each second, beside 512", "% of a CPU", 100 * share)


def memory(folder: Path, opener_mebibytes: float) -> Iterator[Row]:
    """The daemon replays such a machine, and the maps are made here at its size."""
    source = "cpu 0 cgroups of cgroup"
    counters = "0xc0 0x3c 0x412e cpu-clock"
    lines = [*more_cpus(512), "file /sys/fs/cgroup/cgroup.controllers cpu",
             'measured "BPF loads" 1', "folder /sys/fs/cgroup/ system.slice/2",
             "folder /sys/fs/cgroup/system.slice/ " +
             " ".join(f"unit{number}.service/{100 + number}" for number in range(CGROUPS)),
             f'source "{source}" {counters}', "read 0 0 0 0 0 0", "read 1000000 1000000 0 0 0 0"]
    with Daemon(amended_ice_lake(folder / "large.rec", lines), "--collector.cgroup") as daemon:
        assert len(daemon.scrape().select(CYCLES)) == CGROUPS
        resident = resident_mebibytes(daemon.process.pid)
    maps = int(subprocess.check_output([TOOLS / "bpf_maps", "512"])) / (1 << 20)
    yield Row("512 cgroups on 512 threads: the daemon, the opener and the maps", "MiB",
              resident + opener_mebibytes + maps)


def by_bpf(folder: Path) -> Iterator[Row]:
    parent = writable_cgroup()
    assert parent, "making cgroups takes root, and cgroup v2"
    with Stage(folder / "stage", parent) as stage:
        cgroups = [stage.cgroups / f"job-{number}" for number in range(CGROUPS)]
        cgroups[0].mkdir()
        with Daemon(*flags_for(stage, "bpf")) as daemon:
            with_one = descriptors(daemon)
            for cgroup in cgroups[1:]:
                cgroup.mkdir()
            time.sleep(1)
            assert len(daemon.scrape().select(CYCLES)) == CGROUPS
            time.sleep(PAUSE)
            yield Row("Descriptors, with 512 cgroups", "", descriptors(daemon), "with one",
                      with_one)
            opener_mebibytes = resident_mebibytes(daemon.pids()[1])
        yield from switches(stage, cgroups)
        yield from scrapes(stage, cgroups)
        yield from churn(stage)
    yield from memory(folder, opener_mebibytes)
