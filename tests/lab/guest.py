"""An emulated server that a test drives from outside."""

import contextlib
import fcntl
import json
import os
import secrets
import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from signal import SIGTERM
from typing import Any

import pytest

from harness import EXPORTER, ROOT, Page, free_port, wait_for
from lab.truth import Truth

LAB = ROOT / "tests/emulator/lab"
SYSFS_DUMPS = LAB.parent / "sysfs"
DEBUG = "/sys/kernel/debug/lab"
SEED = int(os.environ.get("PMU_LAB_SEED", 1))
MACHINES = ["icx", "clx", "hsx", "spr", "gnr", "zen3", "zen4", "zen5"]
ARM_MACHINES = ["grace", "graviton"]
ARM_EXPORTER = os.environ.get("PMU_ARM_EXPORTER", ROOT / "build/arm64/pmu-exporter-static")
KERNEL = os.environ.get("LAB_KERNEL", "6.12")
ON_OLDER_KERNEL = ["icx", "zen4"]  # The machines that the tests know under Linux 6.1.
PORT = 10768
AGENT_PORT = 9000
ENERGY_REFRESH = 1.05  # Seconds. Sooner than this, a scrape gets the energy of the one before.
FIRST_SAMPLE = 1.6  # Seconds. By then a histogram has its first sample.


class Scrape(Page):
    """A page, and the guest's time when it was asked for."""

    def __init__(self, text: str, at: float) -> None:
        super().__init__(text)
        self.at = at


class Span:
    """Two scrapes, some seconds apart."""

    def __init__(self, first: Scrape, last: Scrape) -> None:
        self.first, self.last = first, last

    def growth(self, name: str, /, **labels: object) -> float:
        return self.last.total(name, **labels) - self.first.total(name, **labels)

    def rate(self, name: str, /, **labels: object) -> float:
        return self.growth(name, **labels) / (self.last.at - self.first.at)

    def coverage(self, collector: str) -> float:
        return (self.growth("pmu_collector_running_seconds_total", collector=collector) /
                self.growth("pmu_collector_enabled_seconds_total", collector=collector))

    def was_multiplexed(self, collector: str) -> bool:
        """One that has yielded its counters wants none, and so has no coverage."""
        return (self.growth("pmu_collector_enabled_seconds_total", collector=collector) > 0 and
                self.coverage(collector) < 0.999)


class Guest:
    """Commands run as root in `folder`, the only one that the host and the guest share."""

    def __init__(self, machine: str, kernel: str, folder: Path, agent: socket.socket, key: str,
                 port: int) -> None:
        self.machine = machine
        self.kernel = kernel
        self.folder = folder
        self.binary = ARM_EXPORTER if machine in ARM_MACHINES else EXPORTER
        self.port = port  # The host's way to the guest's port 10768.
        self._line = agent.makefile("rw")
        print(key, file=self._line, flush=True)
        self.truth = Truth(self.run(f"cat {DEBUG}/truth"))

    @property
    def counts_memory_on_the_fabric(self) -> bool:
        """Then memory and links are multiplexed, and nothing counts the memory's clock."""
        return self.machine == "zen3" or (self.machine, self.kernel) == ("zen4", "6.1")

    def hang_up(self) -> None:
        self._line.close()

    def attempt(self, command: str) -> subprocess.CompletedProcess[str]:
        done = self._ask("run", command)
        return subprocess.CompletedProcess(command, done["status"], done["out"], done["err"])

    def run(self, command: str) -> str:
        """The output of a shell command, which must succeed."""
        done = self.attempt(command)
        assert done.returncode == 0, done
        return done.stdout

    def read(self, path: str) -> str:
        """A file's text, without the stir of starting a process."""
        return str(self._ask("read", path))

    def exporter(self, *arguments: str | Path) -> str:
        """The output of one of the exporter's commands."""
        return self.run(shlex.join(map(str, [self.binary, *arguments])))

    def spawn(self, command: str) -> int:
        return int(self._ask("spawn", command))

    def signal(self, pid: int, number: int) -> None:
        self._ask("signal", pid, number, False)

    def end(self, pid: int, number: int = SIGTERM) -> int:
        """Signals a spawned command, and gives its exit status."""
        return int(self._ask("signal", pid, number, True))

    def read_clock(self, clock: int) -> float:
        return float(self._ask("clock", clock))

    def start(self, *arguments: str | Path, config: str | None = None, launcher: str = "",
              port: int = PORT) -> int:
        """Starts the daemon, waits until it is ready, and gives its pid.

        `config` is YAML text. `launcher` is a command that execs the daemon, such as setpriv.
        """
        words = [str(word) for word in (self.binary, *arguments)]
        if config is not None:
            (self.folder / f"config-{port}.yaml").write_text(config)
            words.append(f"--config.file=config-{port}.yaml")
        if port != PORT:
            words.append(f"--web.listen-address=127.0.0.1:{port}")
        pid = self.spawn(f"{launcher} {shlex.join(words)} 2>/run/daemon-{port}.log")

        def is_ready() -> bool:
            time.sleep(0.2)
            assert self._ask("signal", pid, 0, False) is None, self.log(port)
            return bool(self._ask("get", port, "/-/ready")["status"] == 200)

        wait_for(is_ready, "the daemon", 180)
        time.sleep(FIRST_SAMPLE - ENERGY_REFRESH)  # A scrape waits for the rest.
        return pid

    @contextlib.contextmanager
    def daemon(self, *arguments: str | Path, **options: Any) -> Iterator[int]:
        """Starts the daemon as `start` does, and at the end requires a clean stop."""
        pid = self.start(*arguments, **options)
        try:
            yield pid
        finally:
            status = self.end(pid)
            print(self.log(options.get("port", PORT)))
        assert status == 0

    def log(self, port: int = PORT) -> str:
        return self.run(f"cat /run/daemon-{port}.log")

    def status(self, path: str, port: int = PORT) -> int:
        """The HTTP status of a GET, or 0 if nothing listens."""
        return int(self._ask("get", port, path)["status"])

    def scrape_size(self, port: int) -> int:
        """Scrapes any exporter, at little cost to the guest. 0 means that nothing was served."""
        return int(self._ask("scrape_size", port))

    def scrape(self, port: int = PORT, within: float = 0.25) -> Scrape:
        """A page whose readings are at most `within` seconds from its time, if any try gives one.

        An emulated CPU can stall, and a slow scrape does not tell when its counters were read.
        """
        for attempt in range(12):
            time.sleep(ENERGY_REFRESH)
            got = self._ask("get", port, "/metrics")
            assert got["status"] == 200
            if got["answered"] - got["asked"] < within * (1 + attempt / 4):
                break
        return Scrape(got["body"], (got["asked"] + got["answered"]) / 2)

    def measure(self, seconds: float = 10, port: int = PORT) -> Span:
        first = self.scrape(port)
        time.sleep(max(seconds - ENERGY_REFRESH, 0))
        return Span(first, self.scrape(port))

    def running(self) -> list[list[str]]:
        """The counters now counting: unit, socket, box, counter, control, filter and rate."""
        return [line.split() for line in self.run(f"cat {DEBUG}/running").splitlines()]

    def _ask(self, *request: object) -> Any:
        print(json.dumps(request), file=self._line, flush=True)
        return json.loads(self._line.readline())


@contextlib.contextmanager
def boot(machine: str, folder: Path, *options: str, seed: int = SEED,
         kernel: str = KERNEL) -> Iterator[Guest]:
    """`options` are the lab's. Guests take turns if PMU_LAB_LOCK names a file."""
    if kernel == "6.1" and machine not in ON_OLDER_KERNEL:
        pytest.skip(f"{machine} is tested under Linux 6.12 only")
    key, agent_port, port = secrets.token_hex(), free_port(), free_port()
    with open(os.environ.get("PMU_LAB_LOCK", folder / "lock"), "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with subprocess.Popen(
                [str(LAB), "run", machine, *options, f"--seed={seed}", "--timeout=3600",
                 f"--kernel={kernel}",
                 f"--port={agent_port}:{AGENT_PORT}", f"--port={port}:{PORT}",
                 f"--env=AGENT_KEY={key}", "--", "/usr/bin/python3", "-IS",
                 str(Path(__file__).with_name("agent.py")), str(AGENT_PORT)],
                cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as lab:
            try:
                assert lab.stdout and lab.stdout.readline() == "listening\n", "the lab did not boot"
                with socket.create_connection(("127.0.0.1", agent_port), timeout=600) as agent:
                    guest = Guest(machine, kernel, folder, agent, key, port)
                    yield guest
                    guest.run("sync")
                    guest.hang_up()
                lab.wait(60)
            finally:
                lab.terminate()
