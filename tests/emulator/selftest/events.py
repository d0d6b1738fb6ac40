"""The suites in which perf counts events on every machine."""

import functools
import os
import re

from emulator.selftest import amd_events, intel_events
from emulator.selftest.machine import AMD, MACHINE, PMUS, rate_of, socket_of
from emulator.selftest.perf import Wanted, compare, per_cpu, per_socket, perf_stat


def named() -> None:
    """Events with a meaning, as the vendors' lists and the kernel's sysfs define them."""
    everywhere = {
        "instructions": per_cpu("instructions"), "cycles": per_cpu("cycles"),
        "branch-misses": per_cpu("branch_misses"), "msr/aperf/": per_cpu("cycles"),
        "msr/mperf/": per_cpu("ref_cycles"), "power/energy-pkg/": per_socket("package_watts")}
    if AMD:
        amd_events.measure(everywhere)
    else:
        intel_events.measure(everywhere)


def meaningless_rate(unit: str, cpu: int, box: int) -> int:
    control = 0x7b
    if unit == "cpu":
        box = cpu
    elif unit == "amd_l3":
        box, control = cpu // 2, 0x0300c0000000007b  # The driver selects all cores and slices.
    elif MACHINE == "spr" and unit in ("uncore_upi", "uncore_m3upi"):
        box = 0  # The driver attaches all four PMUs to link 0.
    elif (MACHINE, unit, box % 3) == ("icx", "uncore_imc", 2):
        return 0  # There is no such channel.
    return rate_of(unit.replace("uncore_", ""), socket_of(cpu), box, control)


def boxes() -> None:
    """An event that means nothing, on each box of each socket: is every one wired to itself?"""
    units = sorted({re.sub(r"_\d+$", "", name) for name in os.listdir(PMUS)
                    if re.match("cpu|uncore_|amd_", name) and "free_running" not in name})
    expected: dict[str, Wanted] = {f"{unit}/event=0x7b/": functools.partial(meaningless_rate, unit)
                                   for unit in units}
    compare(perf_stat(expected), expected)
