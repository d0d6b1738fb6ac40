"""A whole soak: the warm-up, the rounds, and the verdict."""

import itertools
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import Daemon
from soak.rounds import BY_PERF, CAP, Rounds, configuration
from soak.stage import Stage
from soak.watch import Footprint, Watch

# The daemon remembers the totals of 4,096 series that have left, and a cgroup has five. With
# BPF it remembers 1,024 cgroups.
CGROUPS_REMEMBERED = 1024
# What the allocator keeps depends on the order of events, and the history fills for an hour.
SPARE_KIBIBYTES = 2048


@dataclass
class Load:
    """It ends after `seconds` or `rounds`, whichever is given."""

    seconds: float | None = None
    rounds: int | None = None
    scrapes_a_round: int = 20
    cgroups_a_round: int = 10
    seconds_a_round: float = 0


@dataclass
class Outcome:
    seconds: float
    done: Counter[str]
    falls: list[str]
    footprints: list[Footprint]  # After the warm-up, at each quarter of the way, and at the end.

    def faults(self, judges_memory: bool = True) -> list[str]:
        first, last = self.footprints[0], self.footprints[-1]
        faults = self.falls[:10]
        if (first.threads, first.descriptors) != (last.threads, last.descriptors):
            faults.append(f"it went from {first} to {last}")
        if judges_memory and last.kibibytes > first.kibibytes + SPARE_KIBIBYTES:
            faults.append(f"its memory grew from {first.kibibytes} to {last.kibibytes} KiB")
        return faults

    def report(self) -> str:
        rows = [("seconds", round(self.seconds)), *self.done.items(),
                ("totals that fell", len(self.falls))]
        lines = [f"{name:<28}{number:>10}" for name, number in rows]
        lines += [f"{name:<28}" + "".join(f"{number:>10}" for number in numbers)
                  for name, numbers in zip(Footprint._fields, zip(*self.footprints))]
        return "\n".join(lines)


def warm_up(rounds: Rounds) -> None:
    """Fills all that is meant to grow up to a bound, and meets each fault once."""
    while rounds.done["cgroups"] < CGROUPS_REMEMBERED + CAP:
        rounds.remove_jobs(keep=0)
        rounds.add_jobs(CAP - 1)
        rounds.reload(0)
        rounds.reload(BY_PERF)
    for number in range(len(rounds.faults)):
        rounds.play(number, scrapes=5, cgroups=10, seconds=0)


def soak(load: Load, folder: Path, parent_cgroup: Path) -> Outcome:
    with Stage(folder, parent_cgroup) as stage:
        (stage.cgroups / "unit").mkdir()
        stage.replace("config.yaml", configuration(0))
        with Daemon(*stage.flags, f"--config.file={folder}/config.yaml",
                    f"--yield.file={folder}/run/yield", "--log.level=error") as daemon:
            watch = Watch(daemon)
            rounds = Rounds(stage, watch, waits_unaided=load.seconds is not None)
            warm_up(rounds)
            rounds.settle()
            footprints = [watch.footprint()]
            rounds.done.clear()
            watch.scrapes = watch.comparisons = 0

            started = time.monotonic()
            for number in itertools.count():
                rounds.play(number, load.scrapes_a_round, load.cgroups_a_round,
                            load.seconds_a_round)
                elapsed = time.monotonic() - started
                share = (elapsed / load.seconds if load.seconds
                         else (number + 1) / (load.rounds or 1))
                if share >= min(len(footprints) / 4, 1):
                    rounds.settle()
                    footprints.append(watch.footprint())
                if share >= 1:
                    break
    done = Counter({"scrapes": watch.scrapes, "totals compared": watch.comparisons}) + rounds.done
    return Outcome(elapsed, done, watch.falls, footprints)
