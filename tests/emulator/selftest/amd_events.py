"""What perf should count on an EPYC.

perf 6.1 has no tables for most of these events, so the codes are raw. They are from the kernel's
tools/perf/pmu-events/arch/x86/amdzen*, and for Zen 3's reads and writes from DCPerf.
"""

import os

from emulator.selftest.checks import RATE, check
from emulator.selftest.machine import MACHINE, PMUS, socket_of, truth
from emulator.selftest.perf import (Readings, Wanted, compare, of_slots, pairs, per_cpu, per_socket,
                                    perf_stat, total)

CHANNELS, FABRIC_COUNTERS = (8, 4) if MACHINE == "zen3" else (12, 16)
MULTIPLEXED = 0.08  # An emulated CPU is slow to move a counter from one event to the next.

# The fabric has an event for each channel or link. Each title has those of one kind.
Families = dict[str, dict[str, Wanted]]


def fabric_event(first: int, instance: int, umask: int) -> str:
    return f"amd_df/event={first + 0x40 * instance:#x},umask={umask:#x}/"


def links(first: int, listed: int, umask: int, name: str, beat: int) -> dict[str, Wanted]:
    """A link that is listed but not wired has no truth, and so should count zero."""
    return {fabric_event(first, n, umask): per_socket(name, 1 / beat, n) for n in range(listed)}


def zen3_fabric() -> Families:
    def channels(umask: int, *kinds: str) -> dict[str, Wanted]:
        return {fabric_event(0x07, n, umask):
                total(*(per_socket(f"dram_{kind}_bytes", 1 / 64, n) for kind in kinds))
                for n in range(CHANNELS)}

    return {"read requests": channels(0x30, "read", "cancelled_read"),
            "cancelled reads": channels(0x02, "cancelled_read"),
            "writes": channels(0x08, "write"),
            "reads and writes": channels(0x38, "read", "cancelled_read", "write"),
            "outbound links": links(0x7c7, 4, 0x02, "link_tx_data_bytes", 32)}


def channel_lines(channel: int, kind: str, origins: tuple[str, ...]) -> Wanted:
    """The part of a channel's reads or writes that the cores of these sockets ask for."""
    def wanted(cpu: int, box: int) -> float:
        socket = socket_of(cpu)
        share = (sum(truth(f"home_{origin}_{kind}_bytes", socket) for origin in origins) /
                 truth(f"dram_{kind}_bytes", socket))
        return truth(f"dram_{kind}_bytes", socket, channel) * share / 64
    return wanted


def later_fabric() -> Families:
    def channels(umask: int, kind: str, *origins: str) -> dict[str, Wanted]:
        return {fabric_event(0x1f, n, umask): channel_lines(n, kind, origins)
                for n in range(CHANNELS)}

    families = {"local reads": channels(0x7fe, "read", "local"),
                "remote reads": channels(0xbfe, "read", "remote"),
                "local writes": channels(0x7ff, "write", "local"),
                "remote writes": channels(0xbff, "write", "remote"),
                "all reads": channels(0xffe, "read", "local", "remote"),
                "all writes": channels(0xfff, "write", "local", "remote")}
    if MACHINE == "zen4":
        return families | {"outbound links": links(0xb5f, 8, 0xf3e, "link_tx_data_bytes", 64)}
    return families | {"outbound links": links(0xd5f, 6, 0xf3e, "link_tx_data_bytes", 64),
                       "inbound links": links(0xd5f, 6, 0xf3f, "link_rx_data_bytes", 64)}


def fabric() -> Families:
    return zen3_fabric() if MACHINE == "zen3" else later_fabric()


def check_fabric(at_once: int, seconds: int, when: str = "", tolerance: float = RATE) -> None:
    events = [event for family in fabric().values() for event in family]
    readings: Readings = {}
    for start in range(0, len(events), at_once):
        readings |= perf_stat(events[start:start + at_once], seconds)
    for title, family in fabric().items():
        found = [pair for event, wanted in family.items()
                 for pair in pairs(readings, event, wanted)]
        complete = len(found) == 2 * len(family)
        check(f"perf amd_df {title}{when}", found if complete else [], tolerance)


def l3_truth(name: str) -> Wanted:
    return lambda cpu, box: truth(name, index=cpu // 2)


def umc_lines(kind: str) -> Wanted:
    return lambda cpu, box: truth(f"dram_{kind}_bytes", socket_of(cpu), box % CHANNELS) / 64


def topdown() -> dict[str, Wanted]:
    width = 8 if MACHINE == "zen5" else 6
    return {"cpu/event=0xc1/": of_slots("retiring"),
            "cpu/event=0xaa,umask=7/": total(of_slots("retiring"), of_slots("bad_speculation")),
            "cpu/event=0x1a0,umask=1/": of_slots("frontend_bound"),
            "cpu/event=0x1a0,umask=0x1e/": of_slots("backend_bound"),
            "cpu/event=0x1a0,umask=0x60/": total(per_cpu("cycles", width), per_cpu("slots", -1))}


def has_umc() -> bool:
    return MACHINE != "zen3" and not os.uname().release.startswith("6.1.")


def measure(everywhere: dict[str, Wanted]) -> None:
    expected = everywhere | {"amd_l3/event=4,umask=1/": l3_truth("l3_misses"),
                             "amd_l3/event=4,umask=0xff/": l3_truth("l3_references")}
    check("amd_umc PMUs", [(sum(name.startswith("amd_umc") for name in os.listdir(PMUS)),
                            2 * CHANNELS if has_umc() else 0)], 0)
    if has_umc():
        expected |= {"amd_umc/event=0xa,rdwrmask=1/": umc_lines("read"),
                     "amd_umc/event=0xa,rdwrmask=2/": umc_lines("write"),
                     "amd_umc/event=0/": per_socket("dram_clock_hz")}
    compare(perf_stat(expected), expected)
    if MACHINE != "zen3":
        compare(perf_stat(topdown()), topdown())
    check_fabric(FABRIC_COUNTERS, 2)


def multiplexed() -> None:
    """All of the fabric's events at once, which is many more than it has counters."""
    check_fabric(sum(map(len, fabric().values())), 15, ", multiplexed", MULTIPLEXED)
