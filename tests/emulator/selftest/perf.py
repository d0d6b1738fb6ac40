"""Runs `perf stat`, and compares its rates with the truth."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from emulator.selftest.checks import check
from emulator.selftest.machine import output, socket_of, truth

STAT = ["perf", "stat", "-a", "-A", "--no-merge", "--no-scale", "-x;"]

# An event's true rate is a function of the CPU and the box that count it.
Wanted = Callable[[int, int], float]


class Reading(NamedTuple):
    cpu: int
    box: int
    rate: float  # This is for each second in which the event had a counter.


def parse(lines: Iterable[str]) -> dict[str, list[Reading]]:
    """Each event's readings, under its name without the box's number."""
    rates: dict[str, list[Reading]] = {}
    for fields in (line.split(";") for line in lines):
        if len(fields) > 4 and fields[1][0].isdigit():
            box = re.search(r"_(\d+)[]/]", fields[3])
            name = re.sub(r"_\d+/", "/", fields[3].split(" [")[0])
            rates.setdefault(name, []).append(Reading(
                int(fields[0][3:]), int(box[1]) if box else 0,
                float(fields[1]) / int(fields[4]) * 1e9))
    return rates


def perf_stat(events: Iterable[str], seconds: int = 3) -> dict[str, list[Reading]]:
    text = output(*STAT, "-e", ",".join(events), "sleep", str(seconds))
    rates = parse(text.splitlines())
    if not rates:
        print(text)
    return rates


def compare(rates: dict[str, list[Reading]], expected: dict[str, Wanted], when: str = "") -> None:
    for event, wanted in expected.items():
        check(f"perf {event}{when}",
              [(rate, wanted(cpu, box)) for cpu, box, rate in rates.get(event, [])])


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
