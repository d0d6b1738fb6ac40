"""How a process is measured, and the rows that come of it."""

import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import EXPORTER

TOOLS = EXPORTER.parent / "tests/benchmarks"
PAUSE = 0.12  # Seconds between scrapes. Sooner, the exporter would serve the last reading again.


class Row(NamedTuple):
    measure: str
    unit: str
    ours: float
    beside: str = ""
    theirs: float = 0


def cpu_clock(pid: int) -> int:
    """The id of the clock of all a process' threads, as clock_getcpuclockid makes it."""
    return ~pid << 3 | 2


def status_sum(status: str, field: str) -> int:
    """A field of /proc/PID/status, added up over as many such files as the text has."""
    return sum(map(int, re.findall(rf"^{field}:\s*(\d+)", status, re.MULTILINE)))


def resident_mebibytes(pid: int) -> float:
    return status_sum(Path(f"/proc/{pid}/status").read_text(), "VmRSS") / 1024


def cpu_milliseconds(rounds: int, *jobs: tuple[int, Callable[[], object]]) -> list[float]:
    """For each process and what makes it work, the mean CPU time of a round.

    They take turns, so that a change in the machine's speed touches all alike. The mean leaves out
    the slowest tenth of the rounds, in which the machine was doing something else.
    """
    spent: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 3):
        for times, (pid, work) in zip(spent, jobs):
            before = time.clock_gettime(cpu_clock(pid))
            work()
            time.sleep(PAUSE / len(jobs))
            times.append(1000 * (time.clock_gettime(cpu_clock(pid)) - before))
    return [statistics.mean(sorted(times[3:])[:rounds - rounds // 10]) for times in spent]
