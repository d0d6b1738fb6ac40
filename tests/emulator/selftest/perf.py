"""Runs `perf stat`, and compares its rates with the truth."""

import contextlib
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from emulator.selftest.checks import check
from emulator.selftest.machine import output, socket_of, truth

STAT = ["perf", "stat", "-a", "-A", "--no-merge", "--no-scale", "-x;"]


class Reading(NamedTuple):
    cpu: int
    box: int
    value: float
    seconds: float  # This is the time for which the event had a counter.

    @property
    def rate(self) -> float:
        return self.value / self.seconds


# Each event's readings are under its name, less the box's number.
Readings = dict[str, list[Reading]]
# An event's true rate is a function of the CPU and the box that count it.
Wanted = Callable[[int, int], float]


def parse(lines: list[str]) -> Readings:
    readings: Readings = {}
    for fields in (line.split(";") for line in lines):
        if len(fields) > 4 and fields[1][0].isdigit():
            box = re.search(r"_(\d+)[]/]", fields[3])
            name = re.sub(r"_\d+/", "/", fields[3].split(" [")[0])
            readings.setdefault(name, []).append(Reading(
                int(fields[0][3:]), int(box[1]) if box else 0, float(fields[1]),
                int(fields[4]) / 1e9))
    if not readings:
        print(*lines, sep="\n")
    return readings


def perf_stat(events: Iterable[str], seconds: int = 3) -> Readings:
    return parse(output(*STAT, "-e", ",".join(events), "sleep", str(seconds)).splitlines())


@contextlib.contextmanager
def counting(events: Iterable[str], *options: str) -> Iterator[list[str]]:
    """Counts while the block runs. After it, the list holds what perf printed."""
    lines: list[str] = []
    with subprocess.Popen([*STAT, *options, "-e", ",".join(events), "sh", "-c", "echo; read _"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as perf:
        assert perf.stdout
        perf.stdout.readline()
        yield lines
        lines += perf.communicate("\n")[1].splitlines()


def by_interval(lines: list[str]) -> list[Readings]:
    """Parses the output of `perf stat -I`, where each line starts with its interval's end."""
    intervals: dict[str, list[str]] = {}
    for line in lines:
        end, _, rest = line.partition(";")
        intervals.setdefault(end, []).append(rest)
    return [parse(interval) for interval in intervals.values()]


def pairs(readings: Readings, event: str, wanted: Wanted) -> list[tuple[float, float]]:
    return [(each.rate, wanted(each.cpu, each.box)) for each in readings.get(event, [])]


def compare(readings: Readings, expected: dict[str, Wanted], when: str = "") -> None:
    for event, wanted in expected.items():
        check(f"perf {event}{when}", pairs(readings, event, wanted))


def per_cpu(name: str, scale: float = 1) -> Wanted:
    return lambda cpu, box: truth(name, index=cpu) * scale


def per_box(name: str, scale: float = 1) -> Wanted:
    return lambda cpu, box: truth(name, socket_of(cpu), box) * scale


def per_socket(name: str, scale: float = 1, index: int | str | None = None) -> Wanted:
    return lambda cpu, box: truth(name, socket_of(cpu), index) * scale


def per_port(name: str, port: int, scale: float) -> Wanted:
    return lambda cpu, box: truth(name, socket_of(cpu), f"{box}.{port}") * scale


def of_slots(name: str) -> Wanted:
    return lambda cpu, box: truth("slots", index=cpu) * truth("topdown_" + name, index=cpu)


def total(*parts: Wanted) -> Wanted:
    return lambda cpu, box: sum(part(cpu, box) for part in parts)
