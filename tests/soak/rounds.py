"""What the soak does to the daemon. Each step waits until the page shows that it took effect."""

import contextlib
import fcntl
import itertools
import json
import os
import re
import signal
import time
from collections import Counter, deque
from collections.abc import Callable

from soak.stage import PMUS, Stage
from soak.watch import Watch

CAP = 64
STANDING_JOBS = 20
COUNTED_JOB = re.compile(r'^pmu_cgroup_cycles_total\{cgroup="/jobs/(\d+)"\}', re.MULTILINE)
RELOADED = "\npmu_exporter_config_last_reload_successful "
DEFAULTS = ("core", "software", "memory", "thermal", "cgroup", "resctrl")
BY_PERF = 2  # The first variant that counts cgroups with perf's events.


def method_of(variant: int) -> str:
    return "perf" if variant % 3 == BY_PERF else "auto"


def configuration(variant: int) -> str:
    """Odd variants are finer, lack a collector, and have a set that no other has."""
    collectors: dict[str, object] = {
        "cgroup": {"enabled": True, "patterns": ["/unit", "/jobs/*"], "max_cgroups": CAP,
                   "method": method_of(variant), "keep_for": "1ms"}}
    if variant % 2 == 0:
        return json.dumps({"collectors": collectors})
    collectors |= {"core": {"granularity": "cpu"}, "memory": {"granularity": "channel"},
                   "software": {"enabled": False}}
    return json.dumps({"collectors": collectors,
                       "sets": {f"set{variant}": {"events": ["software/config=2/"]}}})


class Rounds:
    def __init__(self, stage: Stage, watch: Watch, waits_unaided: bool) -> None:
        self.stage = stage
        self.watch = watch
        self.done: Counter[str] = Counter()
        self._jobs: deque[int] = deque()
        self._job_numbers = itertools.count()
        self._variants = itertools.count(1)
        self._variant = 0
        self._bytes = 0
        self.faults: list[Callable[[], None]] = [
            self.bad_reload, self.restarted_unit, self.over_the_cap, self.late_driver,
            self.broken_sensor, self.resctrl_without_a_number, self.passing_resctrl_group,
            self.stuck_read, self.suspension, self.yield_lock, self.bad_clients]
        if len(stage.cpus) > 1:
            self.faults.append(self.cpu_offline)
        if waits_unaided:
            self.faults.append(self.churn_with_no_reload)

    def play(self, number: int, scrapes: int, cgroups: int, seconds: float) -> None:
        """One round: new cgroups, a reload, a fault, and scrapes spread over the time left."""
        end = time.monotonic() + seconds
        self.add_jobs(cgroups)
        self.remove_jobs()
        self.reload(next(self._variants))
        fault = self.faults[number % len(self.faults)]
        fault()
        self.done[fault.__name__.replace("_", " ")] += 1
        self.move_resctrl()
        for left in range(scrapes, 0, -1):
            self.watch.scrape()
            time.sleep(max(end - time.monotonic(), 0) / left)

    def settle(self) -> None:
        """Brings the daemon to the one state in which it is measured."""
        self.reload(0)
        for collector in DEFAULTS:
            line = f'pmu_collector_up{{collector="{collector}"}} 1'
            self.watch.until(line, lambda page: line in page)

    def add_jobs(self, count: int) -> None:
        for job in itertools.islice(self._job_numbers, count):
            (self.stage.cgroups / f"jobs/{job}").mkdir(parents=True)
            self._jobs.append(job)
        self.stage.run_in(f"jobs/{self._jobs[-1]}")
        self.done["cgroups"] += count

    def remove_jobs(self, keep: int = STANDING_JOBS) -> None:
        while len(self._jobs) > keep:
            (self.stage.cgroups / f"jobs/{self._jobs.popleft()}").rmdir()

    def await_jobs(self) -> None:
        oldest = list(self._jobs)[:CAP - 1]

        def has_them(page: str) -> bool:
            shown = sorted(map(int, COUNTED_JOB.findall(page)))
            if method_of(self._variant) == "perf":
                return shown == oldest
            # With BPF, one that has run takes the place of an older one.
            return len(shown) == len(oldest) and set(shown) <= set(self._jobs)
        self.watch.until(f"the jobs {oldest}", has_them)

    def reload(self, variant: int | None = None) -> None:
        self._variant = self._variant if variant is None else variant
        self._send(configuration(self._variant))
        has_a_set = self._variant % 2 == 1
        mark = f'collector="set{self._variant}"' if has_a_set else 'collector="software"'
        self.watch.until(mark, lambda page: mark in page and RELOADED + "1" in page)
        self.await_jobs()
        self.done["good reloads"] += 1

    def move_resctrl(self) -> None:
        self._bytes += 1 << 20
        self.stage.set_resctrl("", self._bytes)

    def _send(self, text: str) -> None:
        self.stage.replace("config.yaml", text)
        self.watch.daemon.process.send_signal(signal.SIGHUP)

    def bad_reload(self) -> None:
        texts = ["collectors: {core: [", "colectors: {}", "sets: {mine: {likwid_group: none.txt}}"]
        self._send(texts[self.done["bad reload"] % len(texts)])
        self.watch.until("a refused reload", lambda page: RELOADED + "0" in page)
        self.await_jobs()
        self.reload()

    def restarted_unit(self) -> None:
        series = 'pmu_cgroup_cycles_total{cgroup="/unit"}'
        (self.stage.cgroups / "unit").rmdir()
        (self.stage.cgroups / "unit").mkdir()
        self.reload()
        before = self.watch.totals[series]

        def has_risen(_: str) -> bool:
            self.stage.run_in("unit")
            return self.watch.totals[series] > before
        self.watch.until("the new unit's cycles", has_risen)

    def over_the_cap(self) -> None:
        self.add_jobs(CAP)
        self.reload()
        self.watch.until_reason("cgroup", "disabled")
        self.remove_jobs()
        self.reload()

    def churn_with_no_reload(self) -> None:
        self.add_jobs(5)
        self.remove_jobs()
        self.await_jobs()

    def cpu_offline(self) -> None:
        second_socket = re.compile(r'^pmu_cpu_cycles_total\{.*socket="1"', re.MULTILINE)
        for cpus in self.stage.cpus[:1], self.stage.cpus:
            self.stage.set_online(cpus)
            self.reload()
            self.watch.until(f"CPUs {cpus}",
                             lambda page: bool(second_socket.search(page)) == (len(cpus) > 1))

    def late_driver(self) -> None:
        for channel in range(2):
            self.stage.remove(f"{PMUS}/uncore_imc_{channel}")
        self.reload()
        self.watch.until_reason("memory", "not_present")
        self.stage.add_memory_channels(2)
        self.reload()
        self.watch.until("memory traffic", lambda page: "pmu_memory_read_bytes_total" in page)

    def broken_sensor(self) -> None:
        self.stage.write("sys/class/hwmon/hwmon0/temp1_input", "hot")
        self.watch.until_reason("thermal", "read_failed")
        self.stage.set_temperature(51_000)
        self.watch.until_reason("thermal", "ok")

    def resctrl_without_a_number(self) -> None:
        for word, reason in ("Unavailable", "busy"), ("Error", "read_failed"):
            self.stage.set_resctrl("", word)
            self.watch.until_reason("resctrl", reason)
        self._bytes = 0
        self.move_resctrl()
        self.watch.until_reason("resctrl", "ok")

    def passing_resctrl_group(self) -> None:
        self.stage.set_resctrl("/mon_groups/job", 0)
        self.reload()
        self.watch.until("a resctrl group", lambda page: "/mon_groups/job" in page)
        self.stage.remove("sys/fs/resctrl/mon_groups")
        self.watch.until("its end", lambda page: "/mon_groups/job" not in page)

    def stuck_read(self) -> None:
        """A pipe that has a writer, and no data, holds its reader."""
        pipe = self.stage.folder / "pipe"
        os.mkfifo(pipe)
        with open(pipe, "r+b", buffering=0):
            pipe.rename(self.stage.folder / self.stage.resctrl_folder("") / "llc_occupancy")
            self.watch.until_reason("resctrl", "timeout",
                                    {"X-Prometheus-Scrape-Timeout-Seconds": "0.4"})
            self.move_resctrl()
        self.watch.until_reason("resctrl", "ok")

    def suspension(self) -> None:
        self.watch.daemon.process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(0.3)
        finally:
            self.watch.daemon.process.send_signal(signal.SIGCONT)

    def yield_lock(self) -> None:
        with open(self.stage.folder / "run/yield") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.watch.until_reason("cgroup", "yielded")
        self.watch.until_reason("cgroup", "ok")

    def bad_clients(self) -> None:
        """More idle ones than it keeps, and some that talk nonsense or leave early."""
        requests = [b"GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n", b"\x16\x03\x01nonsense\r\n\r\n",
                    b"GET /" + b"a" * 20_000, b"GET /met"]
        with contextlib.ExitStack() as idle:
            for _ in range(80):
                idle.enter_context(self.watch.daemon.connect())
            for request in requests:
                with self.watch.daemon.connect() as client, contextlib.suppress(ConnectionError):
                    client.sendall(request)
            self.watch.scrape()
