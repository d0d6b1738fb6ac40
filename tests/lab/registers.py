"""What the lab says has been done to its registers."""

import time
from collections.abc import Iterable

from lab.guest import DEBUG, PORT, Guest, Span

DIRECT = "--backend=direct"
SLOW_SCRAPE = 0.8  # Seconds.


def measure(guest: Guest, seconds: float = 20, port: int = PORT) -> Span:
    """A scrape of every box is slow when emulated, so the span is longer in its place."""
    first = guest.scrape(port, within=SLOW_SCRAPE)
    time.sleep(seconds)
    last = guest.scrape(port, within=SLOW_SCRAPE)
    # A stall can spoil the probe of a clock, whose series then come only with the next probe.
    if any(reason == "not_supported" and last.reasons()[collector] == "ok"
           for collector, reason in first.reasons().items()):
        return measure(guest, seconds, port)
    return Span(first, last)


def accesses(guest: Guest) -> dict[str, int]:
    words = guest.run(f"cat {DEBUG}/accesses").split()
    return dict(zip(words[::2], map(int, words[1::2])))


def uncore_writes(guest: Guest) -> set[str]:
    """The roles, such as ctl0, of the registers written. Those of the CPUs are the kernel's."""
    names = guest.run(f"grep -v cpu_msr {DEBUG}/writes | cut -d' ' -f6 | sort -u").split()
    return {name.split(".")[-1] for name in names}


def uncore_running(guest: Guest) -> list[list[str]]:
    return [row for row in guest.running() if row[0] != "cpu"]


def rates(guest: Guest, unit: str, socket: int, boxes: Iterable[int], control: int,
          box_filter: int = 0) -> list[int]:
    """How fast an event counts on each box."""
    script = "; ".join(f"echo {unit} {socket} {box} {control:#x} {box_filter:#x} > rate; "
                       "cat rate" for box in boxes)
    return [int(word) for word in guest.run(f"set -e; cd {DEBUG}; {script}").split()]
