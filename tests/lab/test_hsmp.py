"""HSMP through the kernel's own driver, and an emulated mailbox."""

import pytest

from lab.comparison import CAUSES, SOCKETS
from lab.guest import boot

THROTTLED = "pmu_package_throttled_seconds_total"
UNPRIVILEGED = ("setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=+perfmon "
                "--ambient-caps=+perfmon")


def test_samples_estimate_the_time_in_each_state(tmp_path):
    with (boot("zen5", tmp_path, "--append=lab.hsmp=1") as guest,
          guest.daemon(launcher=UNPRIVILEGED)):
        span = guest.measure(40)
    for socket in SOCKETS:
        for share, cause in CAUSES.items():
            assert span.rate(THROTTLED, socket=socket, cause=cause) == pytest.approx(
                guest.truth.total(share, socket), abs=0.1)
    assert span.last.value("pmu_collector_status_info", collector="throttling", reason="ok") == 1
    assert span.growth(THROTTLED, cause="power") > 0


def test_milan_gets_its_peak(tmp_path):
    with boot("zen3", tmp_path, "--append=lab.hsmp=1") as guest, guest.daemon():
        page = guest.measure(2).last
    for socket in SOCKETS:
        assert page.value("pmu_memory_peak_bytes_per_second", socket=socket, origin="hsmp") == 204e9
        assert page.value("pmu_memory_utilization_ratio_count", socket=socket) > 0
    assert {sample.labels["cause"] for sample in page.select(THROTTLED)} == {"prochot"}
