"""What is one switch away matches the truth too."""

import pytest

from lab.comparison import LEVEL_1, LEVEL_2, SOCKETS, TOLERANCE, compare, tolerance_of
from lab.guest import boot

TOPDOWN = {f"topdown_{category}" for category in LEVEL_1}
ON_ZEN = {f"topdown_{category}" for category in LEVEL_2} | {"iio_in_bytes", "iio_out_bytes"}
REQUESTERS = {"home_local_read_bytes", "home_remote_read_bytes"}
MEMORY = {"pmu_memory_read_bytes_total": "dram_read_bytes",
          "pmu_memory_written_bytes_total": "dram_write_bytes"}


@pytest.mark.parametrize("machine, config, quantities", [
    ("clx", "collectors: {topdown: true}", TOPDOWN),
    ("hsx", "collectors: {topdown: true}", TOPDOWN),
    ("spr", "collectors: {cache: {multiplex: true}}", REQUESTERS),
    ("zen4", "collectors: {topdown: true, cache: true, io: true}", TOPDOWN | REQUESTERS | ON_ZEN),
    ("gnr", "collectors: {cache: {multiplex: true}}", REQUESTERS),
    ("zen5", "collectors: {topdown: true, cache: true, io: true}", TOPDOWN | REQUESTERS | ON_ZEN),
], ids=["clx", "hsx", "spr", "zen4", "gnr", "zen5"])
def test_multiplexed_events_are_estimated_truly(machine, config, quantities, tmp_path):
    with boot(machine, tmp_path) as guest, guest.daemon(config=config):
        assert quantities <= compare(guest.measure(), guest.truth, machine)


@pytest.mark.parametrize("machine", ["icx", "clx", "gnr", "zen3", "zen4"])
def test_each_channel_and_cpu_has_its_own_rate(machine, tmp_path):
    config = "collectors: {memory: {granularity: channel}, core: {granularity: cpu}}"
    with boot(machine, tmp_path) as guest, guest.daemon(config=config):
        span = guest.measure()
    assert {"dram_read_bytes", "instructions"} <= compare(span, guest.truth, machine)
    for socket in SOCKETS:
        for metric, quantity in MEMORY.items():
            channels = [sample.labels["channel"]
                        for sample in span.last.select(metric, socket=socket, technology="ddr")]
            rates = {channel: span.rate(metric, socket=socket, technology="ddr", channel=channel)
                     for channel in channels}
            assert rates == pytest.approx(guest.truth.parts(quantity, socket),
                                          rel=tolerance_of(span, metric))
        for cpu, rate in guest.truth.parts("instructions", socket).items():
            assert span.rate("pmu_cpu_instructions_total", cpu=cpu, socket=socket) == \
                pytest.approx(rate, rel=TOLERANCE)


def test_a_map_gives_memory_its_node_under_sub_numa_clustering(tmp_path):
    config = "memory_controller_nodes: {0: [0, 0, 1, 1], 1: [2, 2, 3, 3]}"
    with boot("icx", tmp_path, "--snc") as guest:
        assert "memory_controller_nodes" in guest.exporter("check")
        with guest.daemon(config=config):
            span = guest.measure()
    for node in range(4):
        channels = ["6", "7", "9", "10"] if node % 2 else ["0", "1", "3", "4"]
        truth = guest.truth.parts("dram_read_bytes", node // 2)
        assert span.rate("pmu_memory_read_bytes_total", numa_node=node, technology="ddr") == \
            pytest.approx(sum(truth[channel] for channel in channels), rel=TOLERANCE)
