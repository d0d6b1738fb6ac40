"""pmu-exporter as it runs in a guest of the lab."""

import re

from harness import wait_for
from lab.comparison import compare
from lab.guest import Guest

CAPABILITIES = {1: "DAC_OVERRIDE", 2: "DAC_READ_SEARCH", 17: "SYS_RAWIO", 21: "SYS_ADMIN",
                38: "PERFMON", 39: "BPF"}
ESSENTIALS = {"instructions", "dram_read_bytes", "dram_write_bytes", "package_watts"}


def set_paranoid(guest: Guest, level: int) -> None:
    guest.run(f"echo {level} >/proc/sys/kernel/perf_event_paranoid")


def capabilities(guest: Guest, pid: int | str) -> set[str]:
    """All that any thread of the process holds, may raise or would pass on."""
    status = guest.run(f"cat /proc/{pid}/task/*/status")
    masks = [int(mask, 16) for mask in re.findall(r"Cap(?:Inh|Prm|Eff|Amb):\s(\w+)", status)]
    return {CAPABILITIES.get(bit, str(bit)) for mask in masks for bit in range(64)
            if mask >> bit & 1}


def opener_capabilities(guest: Guest) -> set[str] | None:
    """None if there is no opener."""
    pid = guest.attempt("pgrep -x pmu-opener").stdout.strip()
    return capabilities(guest, pid) if pid else None


def true_quantities(guest: Guest) -> set[str]:
    """Those that are served. All of them must be within 3% of the truth."""
    return compare(guest.measure(), guest.truth, guest.machine)


def await_reason(guest: Guest, collector: str, reason: str) -> None:
    wait_for(lambda: guest.scrape().reasons()[collector] == reason, f"{collector} to be {reason}")
