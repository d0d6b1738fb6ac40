"""Counters programmed by hand, with no driver, and the rules that they obey."""

import mmap
import os
import struct
import time

from emulator.selftest.checks import check, report
from emulator.selftest.machine import (DEBUGFS, MACHINE, PMUS, address_of, machine_code, msr,
                                       output, read, truth)

load, store = machine_code("488b07 c3"), machine_code("8937 c3")
enable = machine_code("810f00004000 c3")  # or dword [rdi], 1 << 22
masked = machine_code("4889f0 482307 c3")  # and rax, [rdi]
exceeds = machine_code("31c0 483937 0f97c0 c3")  # cmp [rdi], rsi

pages: list[mmap.mmap] = []  # A mapping lasts only while something holds it.


def mapping(address: int) -> int:
    pages.append(mmap.mmap(os.open("/dev/mem", os.O_RDWR), 4096, offset=address & ~4095))
    return address_of(pages[-1]) + address % 4096


def gains(counter: int) -> bool:
    start = load(counter)
    time.sleep(0.2)
    return load(counter) != start


def channel() -> None:
    """A memory channel of icx, through /dev/mem."""
    with open("/proc/bus/pci/fe/00.1", "rb", buffering=0) as config:
        base, _, offset = struct.unpack("III", os.pread(config.fileno(), 12, 0xd0))
    report("PCI configuration space is in memory too", load(mapping(0xbfe010d0)) == base)
    box = mapping((base << 23 | offset << 12) + 0x22800)
    control, counter = box + 0x40, box + 8

    store(control, 0x000f04)
    report("a counter needs its enable bit", not gains(counter))
    enable(control)
    report("and then it counts", gains(counter))
    lines = truth("dram_read_bytes", 1, 0) / 64
    report("the running file lists it",
           f"imc 1 0 0 0x400f04 0x0 {lines:.0f}" in read(DEBUGFS + "running"))
    store(box, 0x100)
    report("a frozen box stands still", not gains(counter))
    count = load(counter)
    results = masked(counter, 0xff0), exceeds(counter, count - 1), exceeds(counter, count)
    report("arithmetic can take a register as its operand", results == (count & 0xff0, 1, 0))
    store(box, 0x103)
    report("a reset clears control and count", (load(control), load(counter)) == (0, 0))
    report("the writes file lists it", read(DEBUGFS + "writes").endswith("0x103 imc.0.box_ctl"))
    report("the MSR between CHA 17 and CHA 18 is absent", "cannot read" in output("rdmsr", "0xefc"))


def fabric() -> None:
    """Channel 0's writes in the fabric of an EPYC's second socket, through its MSRs."""
    def sample() -> tuple[int, float]:
        return msr(4, 0xc0010241), time.monotonic()

    report("there is no amd_df PMU", not os.path.exists(PMUS + "amd_df"))
    event = 0x0807 if MACHINE == "zen3" else 0x0f00ff1f
    output("wrmsr", "-p4", "0xc0010240", hex(event | 1 << 22))
    first, start = sample()
    time.sleep(3)
    last, end = sample()
    check("a fabric counter programmed by hand",
          [((last - first) / (end - start), truth("dram_write_bytes", 1, 0) / 64)])
    fifth = output("rdmsr", "0xc0010249")
    report("only Zen 3 lacks a fifth counter", ("cannot read" in fifth) == (MACHINE == "zen3"))
