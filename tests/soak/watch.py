"""Scrapes the daemon, holds every total to its last value, and takes the process's measure."""

import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from harness import Daemon, wait_for

# The client library's parser would take ten times as long as the scrape.
TOTAL = re.compile(r"^(\w+_(?:total|bucket|count|sum)(?:\{.*\})?) (\S+)$", re.MULTILINE)


class Footprint(NamedTuple):
    kibibytes: int  # Resident, less what files back.
    threads: int
    descriptors: int


def footprint_of(pid: int) -> Footprint:
    status = dict(line.split(":", 1)
                  for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return Footprint(int(status["RssAnon"].split()[0]), int(status["Threads"]),
                     len(os.listdir(f"/proc/{pid}/fd")))


class Watch:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.scrapes = 0
        self.comparisons = 0
        self.falls: list[str] = []
        self.totals: dict[str, float] = {}

    def scrape(self, headers: Mapping[str, str] | None = None) -> str:
        page = self.daemon.get("/metrics", headers).decode()
        self.scrapes += 1
        for series, text in TOTAL.findall(page):
            value = float(text)
            before = self.totals.get(series)
            self.totals[series] = value
            if before is None:
                continue
            self.comparisons += 1
            if not value >= before:
                self.falls.append(f"{series} went from {before} to {value}")
        return page

    def until(self, what: str, holds: Callable[[str], bool],
              headers: Mapping[str, str] | None = None) -> None:
        wait_for(lambda: holds(self.scrape(headers)), what)

    def until_reason(self, collector: str, reason: str,
                     headers: Mapping[str, str] | None = None) -> None:
        line = f'pmu_collector_status_info{{collector="{collector}",reason="{reason}"}} 1'
        self.until(line, lambda page: line in page, headers)

    def footprint(self) -> Footprint:
        """Of the daemon and its opener together. It is the least of several looks, since a
        connection or a file may be open for a moment."""
        looks = []
        for _ in range(10):
            time.sleep(0.1)
            parts = map(footprint_of, self.daemon.pids())
            looks.append(Footprint._make(sum(column) for column in zip(*parts)))
        return Footprint._make(min(column) for column in zip(*looks))
