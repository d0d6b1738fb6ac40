"""Memory traffic on AMD: counters that stick after weeks, and the fabric in their place."""

import pytest

from harness import ROOT
from lab.comparison import MULTIPLEXED_TOLERANCE, SOCKETS, compare
from lab.guest import DEBUG, boot

TRAFFIC = {"dram_read_bytes", "dram_write_bytes"}


@pytest.mark.parametrize("machine", ["zen4", "zen5"])
def test_traffic_goes_on_where_the_driver_lets_counters_stick(machine, tmp_path):
    with boot(machine, tmp_path, "--no-umc-fix", kernel="6.12") as guest, guest.daemon():
        # Ageing the counters is a step that no hardware makes, which one scrape takes in.
        guest.run(f"echo wrap 6000 >{DEBUG}/control")
        guest.scrape()
        span = guest.measure()
    assert TRAFFIC <= compare(span, guest.truth, machine)
    assert span.last.reasons()["memory"] == "ok"


def test_zen4_has_its_traffic_and_links_under_a_kernel_without_amd_umc(tmp_path):
    with boot("zen4", tmp_path, kernel="6.1") as guest:
        with guest.daemon():
            span = guest.measure()
        log = guest.log()
    assert TRAFFIC | {"link_tx_data_bytes"} <= compare(span, guest.truth, "zen4")
    assert span.last.value("pmu_collector_up", collector="memory") == 1
    assert "Linux 6.7" in log and "modprobe" not in log and "busy" not in log


def test_a_configured_peak_gives_zen3_its_histogram(tmp_path):
    config = "collectors: {memory: {peak_bytes_per_second: 204.8e9}}"
    with boot("zen3", tmp_path) as guest, guest.daemon(config=config):
        span = guest.measure()
        assert "busy" not in guest.log()
    for socket in SOCKETS:
        samples = span.growth("pmu_memory_utilization_ratio_count", socket=socket)
        traffic = sum(guest.truth.total(quantity, socket) for quantity in TRAFFIC)
        assert span.growth("pmu_memory_utilization_ratio_sum", socket=socket) / samples == \
            pytest.approx(traffic / 204.8e9, rel=MULTIPLEXED_TOLERANCE)


def test_zen2s_event_counts_reads_cancelled_reads_and_writes_together(tmp_path):
    flag = f"--platform.file={ROOT}/tests/recordings/zen3-unsplit.yaml"
    with boot("zen3", tmp_path) as guest, guest.daemon(flag):
        span = guest.measure()
    assert "pmu_memory_read_bytes_total" not in span.last.names
    for socket in SOCKETS:
        true = sum(guest.truth.total(quantity, socket)
                   for quantity in TRAFFIC | {"dram_cancelled_read_bytes"})
        assert span.rate("pmu_memory_transferred_bytes_total", socket=socket) == \
            pytest.approx(true, rel=MULTIPLEXED_TOLERANCE)
