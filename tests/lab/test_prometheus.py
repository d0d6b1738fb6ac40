"""A real Prometheus scrapes the emulated servers, whose daemons have no configuration."""

import time

import pytest

from harness import Prometheus
from lab.comparison import MULTIPLEXED_TOLERANCE, SOCKETS, TOLERANCE
from lab.guest import DEBUG, boot

WINDOW = 24
QUERIES = {
    "instructions": "pmu_cpu_instructions_total",
    "dram_read_bytes": 'pmu_memory_read_bytes_total{technology="ddr"}',
    "dram_write_bytes": 'pmu_memory_written_bytes_total{technology="ddr"}',
    "package_watts": 'pmu_energy_joules_total{domain="package"}',
}


def assert_true_rates(prometheus, guest, when):
    # The true rates go by the guest's clock, which can be 2% off the one that Prometheus reads.
    (pace,) = prometheus.query(
        f'rate(pmu_collector_enabled_seconds_total{{collector="core"}}[{WINDOW}s])')
    for quantity, selector in QUERIES.items():
        rates = {int(rate.labels["socket"]): rate.value / pace.value
                 for rate in prometheus.query(f"sum by (socket) (rate({selector}[{WINDOW}s]))")}
        true = {socket: guest.truth.total(quantity, socket) for socket in SOCKETS}
        multiplexed = guest.counts_memory_on_the_fabric and quantity.startswith("dram_")
        assert rates == pytest.approx(true, rel=MULTIPLEXED_TOLERANCE if multiplexed else TOLERANCE)
        worst = max(abs(rates[socket] / true[socket] - 1) for socket in SOCKETS)
        print(f"{guest.machine}, {when}: {quantity} is {worst:.2%} off")


@pytest.mark.parametrize("machine", ["icx", "gnr", "zen3", "zen4", "zen5"])
def test_rates_in_prometheus_are_true_across_a_wrap_too(machine, tmp_path):
    with boot(machine, tmp_path) as guest, guest.daemon(), \
            Prometheus(tmp_path, Prometheus.job(guest.port), interval="2s") as prometheus:
        prometheus.await_query("up == 1")
        time.sleep(WINDOW + 2)
        assert_true_rates(prometheus, guest, "at first")

        # Ageing the counters is a step that no hardware makes, so the window starts after it.
        guest.run(f"echo wrap {(6 + WINDOW // 2) * 1000} >{DEBUG}/control")
        time.sleep(WINDOW + 6)
        assert_true_rates(prometheus, guest, "across a wrap")
        assert prometheus.query(f"increase(pmu_collector_errors_total[{WINDOW}s]) > 0") == []
