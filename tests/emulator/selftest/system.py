"""The guest around the PMUs: its other drivers, and the ways in which `lab run` can boot it."""

import glob
import os
import re
import time

from emulator.selftest.checks import check, report
from emulator.selftest.machine import (AMD, FACTS, MIB, PMUS, machine_code, msr, output, read,
                                       truth, write)
from emulator.selftest.perf import compare, per_box, per_cpu, perf_stat


def cpuid_shows_a_pmu() -> bool:
    eax = machine_code("53 89f8 31c9 0fa2 5b c3")
    return eax(0x80000022 if AMD else 0xa) != 0


def powercap() -> None:
    zones = {path: read(path + "/name") for path in glob.glob("/sys/class/powercap/intel-rapl:*")}

    def sample() -> dict[str, tuple[int, float]]:
        return {path: (int(read(path + "/energy_uj")), time.monotonic()) for path in zones}

    before = sample()
    time.sleep(2)
    pairs = []
    for path, (energy, at) in sample().items():
        package = zones[":".join(path.split(":")[:2])]
        quantity = {"dram": "dram_watts", "core": "cores_watts"}.get(zones[path], "package_watts")
        if package != "psys" and quantity in FACTS:
            pairs.append(((energy - before[path][0]) / (at - before[path][1]) / 1e6,
                          truth(quantity, int(package[-1]))))
    check("powercap energy_uj", pairs)


def sysfs() -> None:
    """The powercap and hwmon drivers, and the instructions that user space executes itself."""
    powercap()
    check("hwmon package temperature",
          [(int(read(f"/sys/class/hwmon/hwmon{socket}/temp1_input")) / 1000,
            truth("package_celsius", socket)) for socket in (0, 1)], 0)

    report("CPUID in user space shows a PMU", cpuid_shows_a_pmu())
    os.sched_setaffinity(0, {5})
    write(PMUS + "cpu/rdpmc", "2")
    output("wrmsr", "-p5", "0xc0010201" if AMD else "0xc1", "0x1234567")
    check("RDPMC in user space", [(machine_code("89f9 0f33 c3")(0), 0x1234567)], 0)


def lockdown() -> None:
    report("lockdown refuses MSR writes", "not permitted" in output("wrmsr", "0xe01", "0x400000"))
    report("lockdown refuses /dev/mem", "not permitted" in output("head", "-c1", "/dev/mem"))
    report("lockdown refuses PCI writes", "not permitted" in output(
        "dd", "if=/dev/zero", "of=/proc/bus/pci/7e/02.1", "bs=4", "seek=212", "count=1",
        "conv=notrunc"))
    report("lockdown allows MSR reads", msr(0, 0x611) > 0)
    compare(perf_stat(["uncore_imc_0/cas_count_read/"]),
            {"uncore_imc/cas_count_read/": per_box("dram_read_bytes", 1 / MIB)}, " under lockdown")


def systemd() -> None:
    def counts(*properties: str) -> bool:
        return bool(re.search(r"\d;Joules", output(
            "systemd-run", "-qP", "--wait", "-pDynamicUser=yes", "-pProtectSystem=strict",
            "-pPrivateDevices=yes", "-pSystemCallFilter=@system-service perf_event_open",
            "-pIPAddressDeny=any", *properties,
            "perf", "stat", "-a", "-x;", "-e", "power/energy-pkg/", "true")))

    report("systemd is PID 1", read("/proc/1/comm") == "systemd")
    report("a sandboxed service may not count", not counts())
    report("with CAP_PERFMON it may", counts("-pAmbientCapabilities=CAP_PERFMON"))


def topology() -> None:
    """Sub-NUMA clusters, and CPUs that go away and come back."""
    mask = PMUS + "uncore_imc_0/cpumask"
    report("four NUMA nodes on two sockets",
           (read("/sys/devices/system/node/online"), read(mask)) == ("0-3", "0,4"))
    write("/sys/devices/system/cpu/cpu4/online", "0")
    report("the uncore moves off an offline CPU", read(mask) == "0,5", read(mask))
    write("/sys/devices/system/cpu/cpu4/online", "1")
    os.sched_setaffinity(0, {4})
    report("CPUID still shows a PMU there", cpuid_shows_a_pmu())
    compare(perf_stat(["instructions"]), {"instructions": per_cpu("instructions")})
