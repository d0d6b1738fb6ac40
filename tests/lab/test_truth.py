"""With no configuration, every metric that the lab knows the truth of matches it."""

import collections
import statistics

import pytest

from harness import ROOT, promtool_complaints
from lab.comparison import CAUSES, LEVEL_1, SOCKETS, TOLERANCE, compare, expectations
from lab.guest import MACHINES, SEED, boot

EVERYWHERE = {"instructions", "cycles", "ref_cycles", "tsc_hz", "dram_read_bytes",
              "dram_write_bytes", "package_watts", "package_celsius", "smis"}
ZEN = EVERYWHERE | {"link_tx_data_bytes", "l3_references", "l3_misses", "l3_miss_nanoseconds"}
XEON = EVERYWHERE | {"llc_references", "llc_misses", "dram_watts", "uncore_clock_hz",
                     "core_celsius", "core_c6_residency", "package_c2_residency",
                     "package_c6_residency", "l3_load_misses", "llc_miss_latency_uncore_clocks",
                     *CAUSES}
LINKS = {"link_tx_data_bytes", "link_rx_data_bytes", "link_tx_non_data_flits",
         "home_local_read_bytes", "home_remote_read_bytes"}
PCIE = {"iio_in_bytes", "iio_out_bytes", "iio_in_bytes by port"}
OPTANE = {"pmm_read_bytes", "pmm_write_bytes"}
TOPDOWN = {f"topdown_{category}" for category in LEVEL_1}
BY_DEFAULT = {
    "icx": XEON | LINKS | PCIE | OPTANE | TOPDOWN | {"cores_watts"},
    "clx": XEON | LINKS | PCIE | OPTANE,
    "hsx": XEON | LINKS,
    "spr": XEON | PCIE | TOPDOWN | {"topdown_memory_bound", "platform_watts"},
    "gnr": XEON | PCIE | TOPDOWN | {"topdown_memory_bound", "platform_watts",
                                    "link_tx_data_bytes", "link_rx_data_bytes"},
    "zen3": ZEN,
    "zen4": ZEN,
    "zen5": ZEN | {"link_rx_data_bytes"},
}
# The counters wrap this many seconds after the guest's start, and so between two scrapes.
WRAP_AFTER = 20


def assert_true_by_default(guest, span):
    peak = set() if guest.counts_memory_on_the_fabric else {"dram_clock_hz"}
    assert (BY_DEFAULT[guest.machine] | peak) - compare(span, guest.truth, guest.machine) == set()
    assert span.growth("pmu_collector_errors_total") == 0


def assert_good_neighbour(guest, span):
    for sample in span.last.select("pmu_collector_up"):
        name = sample.labels["collector"]
        planned = span.last.select("pmu_collector_planned_coverage_ratio", collector=name)
        assert bool(planned) == (guest.counts_memory_on_the_fabric and
                                 name in ("memory", "interconnect"))
        if planned:
            assert span.coverage(name) == pytest.approx(planned[0].value, rel=0.3)
        elif sample.value == 1:
            assert span.coverage(name) == pytest.approx(1, abs=1e-6)
    general_counters = {"icx": 8, "spr": 8, "gnr": 8, "clx": 4, "hsx": 4}.get(guest.machine, 6)
    taken = [row[2] for row in guest.running() if row[0] == "cpu" and int(row[3]) < 8]
    assert len(set(taken)) == 8
    assert max(taken.count(cpu) for cpu in taken) < general_counters


def assert_histogram_is_true(guest, span):
    for socket in SOCKETS:
        samples = span.growth("pmu_memory_utilization_ratio_count", socket=socket)
        assert samples == pytest.approx(span.last.at - span.first.at, abs=2)
        traffic = sum(guest.truth.total(f"dram_{way}_bytes", socket) for way in ("read", "write"))
        peak = span.last.value("pmu_memory_peak_bytes_per_second", socket=socket)
        mean = span.growth("pmu_memory_utilization_ratio_sum", socket=socket) / samples
        assert mean == pytest.approx(traffic / peak, rel=TOLERANCE)
        if guest.machine == "icx":
            assert peak == 204.8e9


def assert_fullest_controller_is_true(guest, span):
    name = "pmu_memory_fullest_controller_utilization_ratio"
    boxes_in_each = {"icx": 3, "clx": 3, "hsx": 4, "spr": 2}.get(guest.machine, 1)
    for socket in SOCKETS:
        controllers = collections.defaultdict(list)
        for box, read in guest.truth.parts("dram_read_bytes", socket).items():
            written = guest.truth.parts("dram_write_bytes", socket)[box]
            controllers[int(box) // boxes_in_each].append(read + written)
        fullest = max(map(statistics.mean, controllers.values()))
        mean = (span.growth(f"{name}_sum", socket=socket) /
                span.growth(f"{name}_count", socket=socket))
        assert mean == pytest.approx(fullest / 16 / guest.truth.total("dram_clock_hz", socket),
                                     rel=TOLERANCE)


def assert_the_rest_is_explained(guest):
    compared = {each.quantity for each in expectations(guest.truth, 0, guest.machine)}
    explained = (ROOT / "docs/accuracy.md").read_text()
    for quantity in set(guest.truth.quantities) - compared:
        # The accelerators have tests of their own.
        assert quantity.startswith(("dsa_", "iaa_", "qat_")) or f"`{quantity}`" in explained


@pytest.mark.parametrize("machine", MACHINES)
def test_defaults_match_the_truth(machine, tmp_path):
    with boot(machine, tmp_path) as guest, guest.daemon():
        span = guest.measure()
        assert_true_by_default(guest, span)
        assert_good_neighbour(guest, span)
        if not guest.counts_memory_on_the_fabric:
            assert_histogram_is_true(guest, span)
    assert_the_rest_is_explained(guest)
    assert promtool_complaints(span.last.text) == ""
    assert len(span.last.samples) < 1000


@pytest.mark.parametrize("options, seed", [([], SEED + 1), (["--lockdown"], SEED),
                                           (["--lockdown"], SEED + 1)])
def test_another_workload_and_lockdown_change_nothing(options, seed, tmp_path):
    with boot("icx", tmp_path, *options, seed=seed) as guest, guest.daemon():
        assert_true_by_default(guest, guest.measure())


@pytest.mark.parametrize("machine", MACHINES)
def test_sub_numa_clustering_credits_no_node_with_a_socket(machine, tmp_path):
    with boot(machine, tmp_path, "--snc") as guest, guest.daemon():
        span = guest.measure()
        assert_true_by_default(guest, span)
    for name in ("pmu_memory_read_bytes_total", "pmu_energy_joules_total"):
        assert all("numa_node" not in sample.labels for sample in span.last.select(name))
    if not guest.counts_memory_on_the_fabric:
        assert_fullest_controller_is_true(guest, span)
    for node in range(4):
        socket = node // 2
        cpus = guest.truth.parts("instructions", socket)
        rate = span.rate("pmu_cpu_instructions_total", socket=socket, numa_node=node)
        assert rate == pytest.approx(cpus[str(2 * node)] + cpus[str(2 * node + 1)], rel=TOLERANCE)


@pytest.mark.parametrize("machine", MACHINES)
def test_counters_that_wrap_lose_nothing(machine, tmp_path):
    with boot(machine, tmp_path, "--near-wrap", f"--wrap-after={WRAP_AFTER}") as guest:
        booted = float(guest.run("cut -d' ' -f1 /proc/uptime"))
        with guest.daemon():
            span = guest.measure(WRAP_AFTER)
            assert span.first.at < booted + WRAP_AFTER - 5, "too slow to see the wrap"
            assert_true_by_default(guest, span)
            # Programmable counters wrap as they start, before the first scrape.
            for sample in span.first.select("pmu_collector_errors_total"):
                assert sample.value == 0, sample
