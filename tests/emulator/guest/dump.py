"""Prints the guest's PMUs, topology and first processor as path<TAB>content lines."""
import glob
import os

TREES = ["/sys/bus/event_source/devices/*", "/sys/devices/system/cpu/cpu[0-9]*/topology",
         "/sys/class/powercap/intel-rapl:*", "/sys/class/hwmon/*"]
FILES = ["/sys/devices/system/" + name for name in (
    "cpu/online", "cpu/possible", "cpu/present", "cpu/smt/active",
    "cpu/cpu[0-9]*/cache/index3/shared_cpu_list", "node/online", "node/node*/cpulist",
    "node/node*/distance")] + ["/proc/sys/kernel/perf_event_paranoid"]


def show(path: str) -> None:
    try:
        with open(path) as file:
            lines = file.read().split("\n\n")[0].splitlines()
    except OSError:
        return
    for line in lines or [""]:
        print(f"{path}\t{line}")


for pattern in TREES:
    for top in sorted(glob.glob(pattern)):
        for directory, children, names in os.walk(top):
            children[:] = sorted(child for child in children
                                 if child != "power" and not child.startswith("intel-rapl"))
            for name in sorted(set(names) - {"uevent"}):
                show(f"{directory}/{name}")
for pattern in FILES:
    for path in sorted(glob.glob(pattern)):
        show(path)
show("/proc/cpuinfo")
