"""What the history costs: to sample in the lab, and to store and query on this machine."""

import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.in_the_lab import WINDOWS, steady_cost
from benchmarks.meter import TOOLS, Row
from harness import ROOT, Daemon
from lab.guest import PORT, boot


def beside_none(folder: Path) -> Iterator[Row]:
    costs = []
    with boot("icx", folder, "--cores=4") as guest:
        for config in "history: {path: /run/history}", "history: {enabled: false}":
            with guest.daemon(config=config) as pid:
                costs.append(steady_cost(guest, pid, PORT, WINDOWS))
    ours, without = costs
    yield Row("CPU time in 45 s, with the history (emulated)", "ms", ours.cpu_milliseconds,
              "without", without.cpu_milliseconds)
    yield Row("Peak memory that the history adds (emulated)", "MiB",
              ours.peak_mebibytes - without.peak_mebibytes)


def full_store(folder: Path) -> Iterator[Row]:
    store = folder / "history"
    subprocess.run([TOOLS / "filled_history", store], check=True)
    yield Row("48 hours on disk", "MiB", (store / "history.db").stat().st_size / 2 ** 20)
    with Daemon(f"--replay={ROOT}/tests/recordings/icx.rec", f"--history.path={store}") as daemon:
        def milliseconds(query: str) -> float:
            started = time.monotonic()
            assert daemon.get(f"/history?{query}").count(b"\n") > 10_000
            return 1000 * (time.monotonic() - started)

        for title, query in [("ten minutes", ""),
                             ("48 hours at a step of 5 min", "from=0&step=5m")]:
            yield Row(f"A query of {title}", "ms", min(milliseconds(query) for _ in range(5)))
        traced = subprocess.run(["timeout", "120", "strace", "-fq", "-e", "trace=unlink,unlinkat",
                                 "-p", str(daemon.process.pid)], capture_output=True, text=True)
    yield Row("Transactions a minute", "", len(re.findall("-journal", traced.stderr)) / 2)
