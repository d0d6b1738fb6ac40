"""The interrupts that one CPU sends another while the daemon is scraped."""

import re
import statistics
import sys
import time
from typing import NamedTuple

from lab.guest import ENERGY_REFRESH, PORT, Guest


class Interrupts(NamedTuple):
    most: int  # On one CPU.
    median_of_most: int
    in_all: int


def interrupts_so_far(guest: Guest) -> list[int]:
    """For each CPU, function calls and reschedules, so that moving a thread is not free."""
    lines = re.findall(r"(?:CAL|RES):((?: +\d+)+)", guest.read("/proc/interrupts"))
    return [sum(map(int, column)) for column in zip(*map(str.split, lines))]


def interrupts_a_scrape(guest: Guest, scrapes: int = 10) -> Interrupts:
    """The least of several scrapes, since the scraper and the guest's scheduler send some too."""
    found = []
    for _ in range(scrapes):
        time.sleep(ENERGY_REFRESH)
        before = interrupts_so_far(guest)
        assert guest.scrape_size(PORT)
        found.append([after - first for first, after in zip(before, interrupts_so_far(guest))])
    print("Interrupts on each CPU:", *found, sep="\n", file=sys.stderr)
    most = [max(each) for each in found]
    return Interrupts(min(most), statistics.median_high(most), min(sum(each) for each in found))
