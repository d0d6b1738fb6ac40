"""The binary under test: $PMU_EXPORTER, or else the release build."""

import os
import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.page import Page
from harness.process import PATIENCE, ROOT, Server, fetch, free_port

EXPORTER = Path(os.environ.get("PMU_EXPORTER", ROOT / "build/release/pmu-exporter")).resolve()
# No test may depend on whether the build folder has the installed catalog.
os.environ.setdefault("PMU_EXPORTER_EVENTS", "")


def run_exporter(*arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command that ends by itself. The options are those of subprocess.run."""
    return subprocess.run([EXPORTER, *arguments], capture_output=True, encoding="utf-8",
                          stdin=subprocess.DEVNULL, timeout=PATIENCE, **options)


class Daemon(Server):
    """The exporter, serving. `launcher` is a command that execs it, such as taskset."""

    def __init__(self, *arguments: str | Path, launcher: Sequence[str | Path] = (),
                 binary: Path = EXPORTER, env: Mapping[str, str] | None = None,
                 cwd: Path | None = None) -> None:
        port = free_port()
        self._is_guarded = any("--web.config.file" in str(argument) for argument in arguments)
        super().__init__([*launcher, binary, f"--web.listen-address=127.0.0.1:{port}", *arguments],
                         port, {**os.environ, **(env or {})}, cwd)

    def __exit__(self, failure: object = None, *_: object) -> None:
        super().__exit__()
        # A crash, or a sanitizer's finding, fails whichever test was running.
        assert failure or self.process.returncode == 0, f"exit status {self.process.returncode}"

    def pids(self) -> list[int]:
        """Its own, and its opener's if it has one."""
        opener = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True).stdout
        return [self.process.pid, *map(int, opener.split())]

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def is_ready(self) -> bool:
        if not self._is_guarded:
            return super().is_ready()
        self.connect().close()
        return True

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> bytes:
        return fetch(f"http://{self.address}{path}", headers)

    def scrape(self, *collectors: str) -> Page:
        query = "&".join(f"collect[]={name}" for name in collectors)
        return Page(self.get(f"/metrics?{query}").decode())
