"""The defaults beside pcm-sensor-server, on an emulated Ice Lake server."""

import itertools
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM
from typing import NamedTuple

from benchmarks.meter import TOOLS, Row, cpu_clock, status_sum
from harness import wait_for
from lab.guest import DEBUG, PORT, Guest, boot
from lab.interrupts import interrupts_a_scrape

PCM_PORT = 9738
WINDOWS = 3
SCRAPES = 3
SCRAPE_EVERY = 15


class Cost(NamedTuple):
    cpu_milliseconds: float
    peak_mebibytes: float
    accesses: int


def steady_cost(guest: Guest, pid: int, port: int, windows: int = 1) -> Cost:
    """Of several windows, the least CPU time, since a busy host only ever adds to emulated time."""
    wait_for(lambda: guest.scrape_size(port), "the server", 180, every=1)
    # The first page lacks the series that need an interval, so steadiness starts with the next.
    time.sleep(5)
    assert guest.scrape_size(port)
    times, peaks, accesses = zip(*(cost_of_a_window(guest, pid, port) for _ in range(windows)))
    print(f"Port {port}: {list(map(round, times))} ms, {accesses} accesses", file=sys.stderr)
    return Cost(min(times), max(peaks), statistics.median_high(accesses))


def cost_of_a_window(guest: Guest, pid: int, port: int) -> Cost:
    guest.run(f"echo clear >{DEBUG}/control")
    before, start = guest.read_clock(cpu_clock(pid)), time.monotonic()
    for done in range(1, SCRAPES + 1):
        time.sleep(max(start + done * SCRAPE_EVERY - time.monotonic(), 0))
        assert guest.scrape_size(port)
    return Cost(1000 * (guest.read_clock(cpu_clock(pid)) - before),
                status_sum(guest.run(f"cat /proc/{pid}/status"), "VmHWM") / 1024,
                sum(map(int, guest.run(f"cat {DEBUG}/accesses").split()[1::2])))


def pcm_cost(folder: Path, *options: str, windows: int = 1) -> Cost:
    with boot("icx", folder, "--cores=4", *options) as guest:
        pid = guest.spawn(f"env PCM_NO_PERF=1 pcm-sensor-server -p {PCM_PORT} >pcm.log 2>&1")
        cost = steady_cost(guest, pid, PCM_PORT, windows)
        guest.end(pid, SIGKILL)
    return cost


def wake_ups_a_minute(guest: Guest, pid: int) -> int:
    def sleeps() -> int:
        return status_sum(guest.run(f"cat /proc/{pid}/task/*/status"), "voluntary_ctxt_switches")

    before = sleeps()
    time.sleep(60)
    return sleeps() - before


def descriptors_read(guest: Guest, pid: int, meanwhile: Callable[[], object]) -> list[str]:
    """Those of the groups of counters, and of the sensors."""
    tracer = guest.spawn(f"strace -qf -y -e trace=read,pread64 -o /run/trace -p {pid}")
    meanwhile()
    guest.end(tracer)
    pattern = r"read(?:64)?\((\d+)<(?:anon_inode:.perf_event|/sys/devices/)"
    return sorted(set(re.findall(pattern, guest.run("cat /run/trace"))), key=int)


def bare_milliseconds(guest: Guest, pid: int, sampled: list[str], scraped: list[str]) -> float:
    """The least CPU time of a window, for a program that only makes the daemon's reads."""
    guest.signal(pid, SIGSTOP)
    reader = guest.spawn(f"{TOOLS}/borrowed_reads {pid} {SCRAPE_EVERY} {','.join(sampled)} "
                         f"{','.join(scraped)}")
    clock = []
    # Windows begin halfway between two scrapes, so that each has its three.
    for seconds in [1.5 * SCRAPE_EVERY] + [SCRAPES * SCRAPE_EVERY] * WINDOWS:
        time.sleep(seconds)
        clock.append(1000 * guest.read_clock(cpu_clock(reader)))
    assert guest.end(reader) == -SIGTERM, "a borrowed descriptor could not be read"
    guest.signal(pid, SIGCONT)
    times = [after - before for before, after in itertools.pairwise(clock)]
    print(f"Bare reads: {[round(each) for each in times]} ms", file=sys.stderr)
    return min(times)


def beside_pcm(folder: Path) -> Iterator[Row]:
    with boot("icx", folder, "--cores=4") as guest:
        with guest.daemon() as pid:
            ours = steady_cost(guest, pid, PORT, WINDOWS)
            wake_ups, interrupts = wake_ups_a_minute(guest, pid), interrupts_a_scrape(guest)
            scraped = descriptors_read(guest, pid,
                                       lambda: [guest.scrape(within=60) for _ in range(2)])
            sampled = descriptors_read(guest, pid, lambda: time.sleep(4))
            bare = bare_milliseconds(guest, pid, sampled, scraped)
    theirs = pcm_cost(folder, windows=WINDOWS)
    for measure, unit, own, other in zip(
            ["CPU time in 45 s", "Peak memory", "Register accesses in 45 s"], ["ms", "MiB", ""],
            ours, theirs):
        yield Row(f"{measure} (emulated)", unit, own, "pcm-sensor-server", other)
    yield Row("CPU time in 45 s (emulated)", "ms", ours.cpu_milliseconds, "the bare reads", bare)
    yield Row("Wake-ups a minute, unscraped (emulated)", "", wake_ups)
    yield Row("Interrupts in a scrape, on the CPU that gets most (emulated)", "", interrupts.most)
    yield Row("The same, in the median scrape (emulated)", "", interrupts.median_of_most)
    yield Row("Interrupts in a scrape, on all 16 CPUs (emulated)", "", interrupts.in_all)
