"""A sysfs and a procfs of our own over this machine's real CPUs."""

import os
from pathlib import Path

# A made-up PMU has the type of the kernel's software events, and all its terms go to config1. So
# whatever is opened on it is event 0, the CPU clock, which counts nanoseconds.
SOFTWARE_TYPE = 1
COUNTS_PER_SECOND = 1e9
MEBIBYTES_PER_LINE = "6.103515625e-5"


class MadeUpMachine:
    """An Intel processor that has no platform file and no PMU. Each of two CPUs is a socket."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.flags = [f"--path.sysfs={folder}/sys", f"--path.procfs={folder}/proc"]
        self.cpus = sorted(os.sched_getaffinity(0))[:2]
        self.sockets = range(len(self.cpus))
        self._cpu_list = ",".join(map(str, self.cpus))
        self.name_processor(b"Made up")
        self.write("sys/devices/system/cpu/online", self._cpu_list)
        for socket, cpu in enumerate(self.cpus):
            self.write(f"sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id", socket)
            self.write(f"sys/devices/system/node/node{socket}/cpulist", cpu)
        self.write("sys/bus/event_source/devices/software/type", SOFTWARE_TYPE)

    def write(self, path: str, value: object) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes((value if isinstance(value, bytes) else str(value).encode()) + b"\n")

    def name_processor(self, name: bytes) -> None:
        self.write("proc/cpuinfo",
                   b"vendor_id : GenuineIntel\ncpu family : 6\nmodel : 1\nmodel name : " + name)

    def add_memory_channels(self, count: int) -> None:
        """Each reads, and writes, a line of 64 bytes every nanosecond on every socket."""
        for channel in range(count):
            files = {"type": SOFTWARE_TYPE, "cpumask": self._cpu_list,
                     "format/event": "config1:0-7", "format/umask": "config1:8-15"}
            for alias, umask in ("cas_count_read", 0x03), ("cas_count_write", 0x0c):
                files |= {f"events/{alias}": f"event=0x04,umask={umask:#x}",
                          f"events/{alias}.scale": MEBIBYTES_PER_LINE,
                          f"events/{alias}.unit": "MiB"}
            for name, value in files.items():
                self.write(f"sys/bus/event_source/devices/uncore_imc_{channel}/{name}", value)

    def add_core_pmu(self) -> None:
        folder = "sys/bus/event_source/devices/cpu"
        self.write(f"{folder}/type", SOFTWARE_TYPE)
        self.write(f"{folder}/format/event", "config1:0-7")
        for code, alias in enumerate(["instructions", "cpu-cycles", "ref-cycles",
                                      "cache-references", "cache-misses"]):
            self.write(f"{folder}/events/{alias}", f"event={code}")

    def set_temperature(self, millidegrees: int, socket: int = 0) -> None:
        """The sensor is a file, so any user can measure it."""
        for name, value in (("name", "coretemp"), ("temp1_label", f"Package id {socket}"),
                            ("temp1_input", millidegrees)):
            self.write(f"sys/class/hwmon/hwmon{socket}/{name}", value)
