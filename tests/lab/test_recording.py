"""A recording of an emulated server replays outside it.

With PMU_KEEP_RECORDINGS=1 this also saves those that tests/recordings lacks. The ordinary tests
replay them, and they stay as they are, as samples of what users have stored.
"""

import os
import shutil
import time

import pytest

from harness import ROOT, Daemon
from lab.accelerators import assert_true, set_telemetry
from lab.comparison import compare
from lab.guest import MACHINES, Scrape, Span, boot


def timed_scrape(daemon):
    asked = time.monotonic()
    return Scrape(daemon.scrape().text, asked)


@pytest.mark.parametrize("machine", MACHINES)
def test_a_replay_serves_the_true_rates(machine, tmp_path):
    recording = tmp_path / f"{machine}.rec"
    with boot(machine, tmp_path) as guest:
        guest.run("hostname secret-name")
        if machine == "spr":
            set_telemetry(guest, 1)
        guest.exporter("record", recording.name, "--duration=3")
    assert "secret-name" not in recording.read_text()

    with Daemon(f"--replay={recording}") as daemon:
        time.sleep(1.1)
        first = timed_scrape(daemon)
        time.sleep(9)
        span = Span(first, timed_scrape(daemon))
    found = compare(span, guest.truth, machine)
    if machine == "spr":
        assert_true(span, guest.truth, ["dsa", "iaa", "qat"])
    assert {"instructions", "dram_read_bytes", "package_watts"} <= found
    assert ("dram_clock_hz" in found) != guest.counts_memory_on_the_fabric
    kept = ROOT / "tests/recordings" / recording.name
    if os.environ.get("PMU_KEEP_RECORDINGS") and not kept.exists():
        shutil.copy(recording, kept)
