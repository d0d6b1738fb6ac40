"""What the kernel's drivers make of counters that reach their end."""

import time

from emulator.selftest import amd_events
from emulator.selftest.checks import check, report
from emulator.selftest.machine import AMD, DEBUGFS, MACHINE, MIB, msr, read, socket_of, truth, write
from emulator.selftest.perf import (Readings, Wanted, by_interval, compare, counting, parse,
                                    per_port, per_socket, perf_stat)
from emulator.selftest.system import Powercap

ENERGY = "power/energy-pkg/"


def wrapped(registers: dict[str, int], before: dict[str, int]) -> None:
    for name, address in registers.items():
        report(f"the {name} counter wrapped", msr(0, address) < before[name],
               f"from {before[name]:#x}")


def sample(registers: dict[str, int]) -> dict[str, int]:
    return {name: msr(0, address) for name, address in registers.items()}


def energy_falls(readings: Readings) -> None:
    """TPMI's PMU loses the counter's whole range at a wrap, and perf shows that as unsigned."""
    whole_range = int(read("/sys/class/powercap/intel-rapl:0/max_energy_range_uj")) / 1e6
    signed = [each._replace(value=each.value - 2 ** 32) for each in readings[ENERGY]]
    report(f"perf {ENERGY} falls at the wrap",
           all(-whole_range < each.value < 0 for each in signed), f"to {signed[0].value:.0f} J")
    check("and is right once the range is added",
          [((each.value + whole_range) / each.seconds, truth("package_watts", socket_of(each.cpu)))
           for each in signed])


def free_running() -> None:
    """Under --near-wrap, the counters of 32, 36 and 48 bits that nobody resets."""
    registers, events = {"energy": 0xc001029b if AMD else 0x611}, [ENERGY]
    expected: dict[str, Wanted] = {}
    if not AMD:
        registers["IIO"] = {"icx": 0xaa0, "clx": 0xb00, "gnr": 0x360e}[MACHINE]
        events.append("uncore_iio_free_running_0/bw_in_port0/")
        expected["uncore_iio_free_running/bw_in_port0/"] = per_port("iio_in_bytes", 0, 1 / MIB)
    before, powercap = sample(registers), Powercap()
    readings = perf_stat(events, 12)
    wrapped(registers, before)
    powercap.check(" across the wrap")
    if MACHINE == "gnr":
        energy_falls(readings)
    else:
        expected[ENERGY] = per_socket("package_watts")
    compare(readings, expected, " across the wrap")


def running() -> None:
    """AMD's driver starts its counters at zero, so they are aged while perf has them."""
    registers = {"fabric's": 0xc0010241, "L3's": 0xc0010231}
    event, wanted = next(iter(amd_events.fabric()["outbound links"].items()))
    expected = {event: wanted, "amd_l3/event=4,umask=1/": amd_events.l3_truth("l3_misses")}
    with counting(expected) as lines:
        time.sleep(0.5)
        write(DEBUGFS + "control", "wrap 1500")
        before = sample(registers)
        time.sleep(3)
        wrapped(registers, before)
    report("both had come close to 2^48", min(before.values()) > 0.99 * 2 ** 48)
    compare(parse(lines), expected, " across the wrap")


UMC_EVENT = "amd_umc/event=0xa,rdwrmask=1/"
UMC_READS = {UMC_EVENT: amd_events.umc_lines("read")}


def age_umc() -> tuple[list[Readings], int]:
    """perf's intervals of 2 s, and a counter at their end. Left alone, it sticks in the third."""
    with counting([UMC_EVENT], "-I", "2000") as lines:
        time.sleep(2.5)
        write(DEBUGFS + "control", "wrap 2500")
        time.sleep(6)
        counter = msr(0, 0xc0010801)
    intervals = by_interval(lines)
    compare(intervals[0], UMC_READS, " at first")
    check("the event's count ages with its counter",
          [(each.value, 2 ** 48) for each in intervals[1][UMC_EVENT]], 1e-4)
    return intervals, counter


def umc_sticks() -> None:
    intervals, counter = age_umc()
    report("the counter is full, and has its overflow bit", counter == 2 ** 49 - 1, hex(counter))
    compare(intervals[3], {UMC_EVENT: lambda cpu, box: 0}, " then counts nothing")
    compare(perf_stat(UMC_READS), UMC_READS, " opened again")


def umc_goes_on() -> None:
    intervals, counter = age_umc()
    report("the driver has reset the counter", counter < 2 ** 47, hex(counter))
    for interval in intervals[2:4]:
        compare(interval, UMC_READS, " goes on")
