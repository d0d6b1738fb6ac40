"""How much slower the kernel switches tasks and handles page faults while the exporter counts."""

import contextlib
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.meter import TOOLS, Row
from harness import Daemon

LOOPS = {"switches": "Two context switches", "faults": "A page fault"}
HOOKS_LINGER = 1.2  # Seconds. The kernel's hooks for cgroups stay on a second after the last event.


@contextlib.contextmanager
def timer(loop: str, cgroups: Sequence[Path]) -> Iterator[Callable[[], float]]:
    """Gives a function that times one turn of the loop, in nanoseconds."""
    with subprocess.Popen([TOOLS / "kernel_loops", loop, *cgroups[:2]], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        def nanoseconds() -> float:
            assert process.stdin and process.stdin.write(b"\n") and process.stdout
            return 1e6 * float(process.stdout.readline())

        yield nanoseconds


def slowdown(name: str, rounds: int, flags: Sequence[str] = (), cgroups: Sequence[Path] = (),
             loops: Sequence[str] = tuple(LOOPS)) -> Iterator[Row]:
    """Hosts drift, so a time with the daemon is set beside those just before and after it."""
    with contextlib.ExitStack() as stack:
        timers = [stack.enter_context(timer(loop, cgroups)) for loop in loops]
        alone, counted = [[measure() for measure in timers]], []
        for _ in range(rounds):
            with Daemon(*flags) as daemon:
                counted.append([measure() for measure in timers])
                assert len(daemon.scrape().select("pmu_cgroup_cycles_total")) == len(set(cgroups))
            time.sleep(HOOKS_LINGER if cgroups else 0)
            alone.append([measure() for measure in timers])

    for measure, with_daemon, without in zip(map(LOOPS.get, loops), zip(*counted),
                                             zip(*alone)):
        ratio = statistics.median(2 * own / (before + after) for own, before, after
                                  in zip(with_daemon, without, without[1:]))
        usual = statistics.median(without)
        yield Row(f"{measure}, {name}", "ns", ratio * usual, "no daemon", usual)


def beside_no_daemon(_folder: Path) -> Iterator[Row]:
    yield from slowdown("with the defaults", 200)
    yield from slowdown("without `software`", 200, ["--no-collector.software"])
