"""Compares readings with what they should be, and prints a line for each check."""

from collections.abc import Iterable

from emulator.selftest.machine import MACHINE

# The tools take the time a little before or after they read a counter, and an emulated CPU can be
# held up in between. Ratios do not depend on that.
RATE, RATIO = 0.03, 0.002

failures: list[str] = []


def report(name: str, passed: bool, detail: str = "") -> None:
    if not passed:
        failures.append(name)
    print(f"{'ok  ' if passed else 'FAIL'} {MACHINE:4} {name:58} {detail}", flush=True)


def check(name: str, pairs: Iterable[tuple[float, float]], tolerance: float = RATE) -> None:
    """Each pair is a reading and what it should be."""
    errors = [(abs(got - wanted) / abs(wanted or 1), got, wanted) for got, wanted in pairs]
    if not errors:
        return report(name, False, "no readings")
    error, got, wanted = max(errors)
    report(name, error <= tolerance, f"{len(errors):3} readings, worst {100 * error:.3f}%" +
           ("" if error <= tolerance else f": {got:.6g}, not {wanted:.6g}"))
