"""The guest around the PMUs: its other drivers, and the ways in which `lab run` can boot it."""

import glob
import os
import re
import subprocess
import time

from emulator.selftest import amd_events
from emulator.selftest.checks import RATIO, check, report
from emulator.selftest.machine import (AMD, FACTS, PMUS, machine_code, msr, output, read,
                                       truth, write)
from emulator.selftest.perf import Wanted, compare, per_box, per_cpu, per_socket, perf_stat


def cpuid_shows_a_pmu() -> bool:
    if AMD:
        return bool(machine_code("53 89f8 31c9 0fa2 89c8 5b c3")(0x80000001) & 1 << 23)  # ECX
    return machine_code("53 89f8 31c9 0fa2 5b c3")(0xa) != 0  # EAX


def uncore_event() -> dict[str, Wanted]:
    """An event of the machine's own uncore, for checks that need only one."""
    if AMD:
        return dict([next(iter(amd_events.fabric()["outbound links"].items()))])
    return {"uncore_imc/event=4,umask=0xf/": per_box("dram_read_bytes", 1 / 64)}


class Powercap:
    """Measures every zone's power, from when it is made until it is checked."""

    def __init__(self) -> None:
        self.zones = {path: read(path + "/name")
                      for path in glob.glob("/sys/class/powercap/intel-rapl:*")}
        self.first = self.sample()

    def sample(self) -> dict[str, tuple[int, float]]:
        return {path: (int(read(path + "/energy_uj")), time.monotonic()) for path in self.zones}

    def watts(self, path: str) -> float | None:
        name, package = self.zones[path], self.zones[":".join(path.split(":")[:2])]
        if name.startswith("psys"):
            return truth("platform_watts")
        quantity = {"dram": "dram_watts", "core": "cores_watts"}.get(name, "package_watts")
        return truth(quantity, int(package[-1])) if quantity in FACTS else None

    def check(self, when: str = "") -> None:
        pairs = []
        for path, (energy, at) in self.sample().items():
            microjoules = (energy - self.first[path][0]) % int(read(path + "/max_energy_range_uj"))
            if wanted := self.watts(path):
                pairs.append((microjoules / (at - self.first[path][1]) / 1e6, wanted))
        check("powercap energy_uj" + when, pairs)


def sysfs() -> None:
    """The powercap and hwmon drivers, and the instructions that user space executes itself."""
    powercap = Powercap()
    time.sleep(2)
    powercap.check()
    check("hwmon package temperature",
          [(int(read(f"/sys/class/hwmon/hwmon{socket}/temp1_input")) / 1000,
            truth("package_celsius", socket)) for socket in (0, 1)], 0)
    if "ccd_celsius" in FACTS:
        check("hwmon CCD temperatures",
              [(int(read(f"/sys/class/hwmon/hwmon{socket}/temp{3 + int(ccd)}_input")) / 1000, value)
               for socket, ccd, value in FACTS["ccd_celsius"]], 0)

    report("CPUID in user space shows a PMU", cpuid_shows_a_pmu())
    os.sched_setaffinity(0, {5})
    write(PMUS + "cpu/rdpmc", "2")
    output("wrmsr", "-p5", "0xc0010201" if AMD else "0xc1", "0x1234567")
    check("RDPMC in user space", [(machine_code("89f9 0f33 c3")(0), 0x1234567)], 0)


def platform() -> None:
    """With lab.platform_socket=1, TPMI gives the platform's energy on the second socket."""
    powercap = Powercap()
    expected = {"power/energy-psys/": per_socket("platform_watts")}
    compare(perf_stat(expected), expected)
    powercap.check()
    report("the zone is named for its socket", "psys-1" in powercap.zones.values())


def lockdown() -> None:
    control, energy, function = (("0xc0010240", 0xc001029b, "00/18.3") if AMD else
                                 ("0xe01", 0x611, "7e/02.1"))
    report("lockdown refuses MSR writes", "not permitted" in output("wrmsr", control, "0x400000"))
    report("lockdown refuses /dev/mem", "not permitted" in output("head", "-c1", "/dev/mem"))
    report("lockdown refuses PCI writes", "not permitted" in output(
        "dd", "if=/dev/zero", f"of=/proc/bus/pci/{function}", "bs=4", "seek=32", "count=1",
        "conv=notrunc"))
    report("lockdown allows MSR reads", msr(0, energy) > 0)
    compare(perf_stat(uncore_event()), uncore_event(), " under lockdown")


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
    mask = PMUS + ("amd_df" if AMD else "uncore_imc_0") + "/cpumask"
    report("four NUMA nodes on two sockets",
           (read("/sys/devices/system/node/online"), read(mask)) == ("0-3", "0,4"))
    write("/sys/devices/system/cpu/cpu4/online", "0")
    report("the uncore moves off an offline CPU", read(mask) == "0,5", read(mask))
    write("/sys/devices/system/cpu/cpu4/online", "1")
    os.sched_setaffinity(0, {4})
    report("CPUID still shows a PMU there", cpuid_shows_a_pmu())
    compare(perf_stat(["instructions"]), {"instructions": per_cpu("instructions")})


def cgroups() -> None:
    """A cgroup's events count on the CPU where its one task runs, and nowhere else."""
    os.mkdir("/sys/fs/cgroup/busy")
    loop = "echo $$ > /sys/fs/cgroup/busy/cgroup.procs; echo; while :; do :; done"
    with subprocess.Popen(["taskset", "-c", "5", "sh", "-c", loop], stdout=subprocess.PIPE) as task:
        assert task.stdout
        task.stdout.readline()
        try:
            text = output("perf", "stat", "-a", "-A", "-x;", "-e", "{instructions,cycles}",
                          "-G", "busy,busy", "sleep", "3")
        finally:
            task.kill()
    rows = [line.split(";") for line in text.splitlines()]
    counts = {(row[0], row[3]): int(row[1]) for row in rows if len(row) > 4 and row[1].isdigit()}
    report("only the task's CPU counts", {cpu for cpu, _ in counts} == {"CPU5"})
    check("perf instructions per cycle in a cgroup",
          [(counts["CPU5", "instructions"] / counts["CPU5", "cycles"],
            truth("instructions", index=5) / truth("cycles", index=5))], RATIO)
