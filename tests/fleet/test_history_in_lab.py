"""The history and the live page, on an emulated server whose load changes."""

import json
import signal
import time

import pytest

from harness import wait_for
from harness.process import fetch
from lab.guest import DEBUG, boot

READ = "pmu_memory_read_bytes_total"
BURST = 4  # Times the steady load.


def rates(guest):
    """The read rate of socket 0 in each second that has one."""
    text = fetch(f"http://127.0.0.1:{guest.port}/history?step=1s&name[]={READ}")
    rows = [json.loads(line) for line in text.splitlines()]
    return {row["time"]: row["peak"] for row in rows if row["peak"] is not None and
            (row["labels"]["socket"], row["labels"]["technology"]) == ("0", "ddr")}


@pytest.mark.parametrize("machine", ["icx", "zen4"])
def test_a_burst_that_nobody_scraped_is_found_even_after_kill_9(tab, machine, tmp_path):
    path = "--history.path=/var/lib/pmu-exporter"
    with boot(machine, tmp_path) as guest:
        steady = guest.truth.total("dram_read_bytes", 0)
        pid = guest.start(path)
        time.sleep(5)
        start, end = map(float, guest.run(
            f"bash -c 'set_load() {{ echo load $1 >{DEBUG}/control; echo $EPOCHREALTIME; }}; "
            f"set_load {100 * BURST}; sleep 3; set_load 100'").split())

        def assert_found():
            seen = rates(guest)
            high = [second for second, rate in seen.items() if rate > 1.5 * steady]
            print(f"{machine}: peak {max(seen.values()) / BURST / steady - 1:+.2%} from the truth")
            assert max(seen.values()) == pytest.approx(BURST * steady, rel=0.05)
            assert len(high) >= 3 and all(start < second < end + 1 for second in high)
            tab.open(f"127.0.0.1:{guest.port}")
            when, height = tab.highest("Socket 0 read")
            assert start < when < end + 1 and height == pytest.approx(BURST * steady, rel=0.05)
            tab.close()

        time.sleep(3)
        assert_found()
        time.sleep(55)
        guest.end(pid, signal.SIGKILL)
        with guest.daemon(path):
            wait_for(lambda: max(rates(guest)) > end + 62, "new samples", every=1)
            assert_found()
            assert min(rates(guest).values()) > 0.9 * steady


def test_the_page_under_the_yield_lock_and_across_hotplug(tab, tmp_path):
    online = "/sys/devices/system/cpu/cpu4/online"
    with boot("spr", tmp_path) as guest:
        guest.run("mkdir -p /run/pmu-exporter; touch /run/pmu-exporter/yield")
        with guest.daemon():
            tab.open(f"127.0.0.1:{guest.port}")
            tab.await_figure("socket 0", "memory", "GB/s")
            holder = guest.spawn("flock --no-fork --shared /run/pmu-exporter/yield sleep 300")
            assert "released for another tool" in tab.cause_of("socket 0", "memory")
            tab.await_figure("socket 0", "packageWatts", " W")
            time.sleep(3)
            guest.end(holder)
            tab.await_figure("socket 0", "memory", "GB/s")

            for state, counted in (0, "3 of 3"), (1, "4 of 4"):
                guest.run(f"echo {state} >{online}")
                tab.await_text("[data-place='socket 1']", counted)
                tab.await_figure("socket 1", "ipc", r"\d")
                tab.await_figure("socket 1", "memory", "GB/s")
            seen = rates(guest)
    assert max(seen) - min(seen) > len(seen) + 2, "the yield is a gap"
    steady = guest.truth.total("dram_read_bytes", 0)
    assert list(seen.values()) == pytest.approx([steady] * len(seen), rel=0.1)
