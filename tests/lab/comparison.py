"""Sets each metric beside the value that the lab's truth implies for it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from lab.guest import Span
from lab.truth import Truth

TOLERANCE = 0.03
MULTIPLEXED_TOLERANCE = 0.08  # Emulated rotation is slow, and costs perf stat's own counts 2 to 3%.
SOCKETS = (0, 1)
THREADS = 2  # The truth repeats a core's quantities for each of its threads.


class Expectation(NamedTuple):
    quantity: str
    metric: str
    labels: dict[str, object]
    value: float  # A counter's rate, or a gauge's value.


CAUSES = {"power_limited_share": "power", "heat_limited_share": "thermal",
          "prochot_share": "prochot"}
# Quantities whose sum over the socket is a metric's rate.
SUMS: dict[str, tuple[str, dict[str, object]]] = {
    "instructions": ("pmu_cpu_instructions_total", {}),
    "cycles": ("pmu_cpu_cycles_total", {}),
    "ref_cycles": ("pmu_cpu_reference_cycles_total", {}),
    "llc_references": ("pmu_cpu_llc_references_total", {}),
    "llc_misses": ("pmu_cpu_llc_misses_total", {}),
    "l3_references": ("pmu_cpu_llc_references_total", {}),
    "l3_misses": ("pmu_cpu_llc_misses_total", {}),
    "dram_read_bytes": ("pmu_memory_read_bytes_total", {"technology": "ddr"}),
    "dram_write_bytes": ("pmu_memory_written_bytes_total", {"technology": "ddr"}),
    "pmm_read_bytes": ("pmu_memory_read_bytes_total", {"technology": "pmem"}),
    "pmm_write_bytes": ("pmu_memory_written_bytes_total", {"technology": "pmem"}),
    "home_local_read_bytes": ("pmu_memory_served_read_bytes_total", {"requester": "local"}),
    "home_remote_read_bytes": ("pmu_memory_served_read_bytes_total", {"requester": "remote"}),
    "l3_load_misses": ("pmu_llc_read_misses_total", {}),
    "uncore_clock_hz": ("pmu_uncore_cycles_total", {}),
    "iio_in_bytes": ("pmu_io_written_bytes_total", {}),
    "iio_out_bytes": ("pmu_io_read_bytes_total", {}),
    "package_watts": ("pmu_energy_joules_total", {"domain": "package"}),
    "dram_watts": ("pmu_energy_joules_total", {"domain": "dram"}),
    "cores_watts": ("pmu_energy_joules_total", {"domain": "cores"}),
    "core_watts": ("pmu_energy_joules_total", {"domain": "cores"}),
    "platform_watts": ("pmu_energy_joules_total", {"domain": "platform"}),
    "package_celsius": ("pmu_package_temperature_celsius", {}),
    **{share: ("pmu_package_throttled_seconds_total", {"cause": cause})
       for share, cause in CAUSES.items()},
    **{f"package_{state}_residency": ("pmu_package_cstate_seconds_total", {"state": state})
       for state in ("c2", "c3", "c6")},
}
FLOPS = "pmu_cpu_floating_point_operations_total"
SMIS = "pmu_smis_total"
# These may be multiplexed, and then get the wider tolerance. Each has its collector.
ESTIMATES = {FLOPS: "flops", SMIS: "throttling", "pmu_topdown_slots_total": "topdown",
             "pmu_topdown_level2_slots_total": "topdown",
             **{f"pmu_cpu_{event}_total": "core" for event in
                ("instructions", "cycles", "reference_cycles", "llc_references", "llc_misses")}}
HIGHEST = {"core_celsius": "pmu_core_temperature_celsius", "core_volts": "pmu_core_voltage_volts"}
LINKS = {"link_tx_data_bytes": "pmu_interconnect_transmit_bytes_total",
         "link_rx_data_bytes": "pmu_interconnect_receive_bytes_total"}
LEVEL_1 = ["retiring", "bad_speculation", "frontend_bound", "backend_bound"]
# Each category of level 2 that the truth has, with its parent and the rest of that parent.
LEVEL_2 = {"heavy_operations": ("retiring", "light_operations"),
           "branch_mispredicts": ("bad_speculation", "machine_clears"),
           "fetch_latency": ("frontend_bound", "fetch_bandwidth"),
           "memory_bound": ("backend_bound", "core_bound")}


def topdown(truth: Truth, socket: int) -> Iterator[Expectation]:
    def slots(category: str) -> float:
        shares = truth.parts(f"topdown_{category}", socket)
        return sum(share * truth.parts("slots", socket)[cpu] for cpu, share in shares.items())

    for category in LEVEL_1:
        yield Expectation(f"topdown_{category}", "pmu_topdown_slots_total",
                          {"category": category}, slots(category))
    for category, (parent, rest) in LEVEL_2.items():
        for name, value in {category: slots(category),
                            rest: slots(parent) - slots(category)}.items():
            yield Expectation(f"topdown_{category}", "pmu_topdown_level2_slots_total",
                              {"category": name}, value)


def flops(truth: Truth, socket: int, machine: str) -> Iterator[Expectation]:
    rates = {precision: truth.total(f"{precision}_flops", socket)
             for precision in ("double", "single", "half")
             if f"{precision}_flops" in truth.quantities}
    for precision, rate in rates.items():
        if machine in ("zen3", "zen4"):
            yield Expectation(f"{precision}_flops", FLOPS, {}, sum(rates.values()))
        else:
            yield Expectation(f"{precision}_flops", FLOPS, {"precision": precision}, rate)


def links(truth: Truth, socket: int, machine: str) -> Iterator[Expectation]:
    for quantity, metric in LINKS.items():
        for link, value in truth.parts(quantity, socket).items():
            yield Expectation(quantity, metric, {"link": link}, value)
    # QPI sends one flit of 8 bytes a clock. UPI sends 2.5 slots a clock, and 9 carry 64 bytes.
    bytes_a_flit, flits_a_clock = (8.0, 1.0) if machine == "hsx" else (64 / 9, 2.5)
    for link, other in truth.parts("link_tx_non_data_flits", socket).items():
        flits = other + truth.parts("link_tx_data_bytes", socket)[link] / bytes_a_flit
        yield Expectation("link_tx_non_data_flits", "pmu_interconnect_transmit_busy_seconds_total",
                          {"link": link},
                          flits / flits_a_clock / truth.total("link_clock_hz", socket))


def stacks(truth: Truth, socket: int) -> Iterator[Expectation]:
    for quantity in ("iio_in_bytes", "iio_out_bytes"):
        ports = truth.parts(quantity, socket)
        for stack in {port.split(".")[0] for port in ports}:
            yield Expectation(quantity, SUMS[quantity][0], {"stack": stack}, sum(
                value for port, value in ports.items() if port.startswith(f"{stack}.")))
    for place, value in truth.parts("iio_in_bytes", socket).items():
        stack, port = place.split(".")
        yield Expectation("iio_in_bytes by port", "pmu_io_port_written_bytes_total",
                          {"stack": stack, "port": port}, value)


def expectations(truth: Truth, socket: int, machine: str) -> Iterator[Expectation]:
    for quantity, (metric, labels) in SUMS.items():
        if truth.parts(quantity, socket):
            yield Expectation(quantity, metric, labels, truth.total(quantity, socket))
    for quantity, metric in HIGHEST.items():
        if parts := truth.parts(quantity, socket):
            yield Expectation(quantity, metric, {}, max(parts.values()))
    for state in ("c1", "c3", "c6"):
        if parts := truth.parts(f"core_{state}_residency", socket):
            yield Expectation(f"core_{state}_residency", "pmu_core_cstate_seconds_total",
                              {"state": state}, sum(parts.values()) / THREADS)
    yield Expectation("tsc_hz", "pmu_cpu_tsc_cycles_total", {},
                      truth.total("tsc_hz", socket) * len(truth.parts("cycles", socket)))
    yield Expectation("dram_clock_hz", "pmu_memory_peak_bytes_per_second", {"origin": "clock"},
                      16 * truth.total("dram_clock_hz", socket) *
                      len(truth.parts("dram_read_bytes", socket)))
    if latency := truth.parts("llc_miss_latency_uncore_clocks", socket):
        yield Expectation("llc_miss_latency_uncore_clocks", "pmu_llc_read_miss_wait_seconds_total",
                          {}, truth.total("l3_load_misses", socket) * latency["-"] /
                          truth.total("uncore_clock_hz", socket))
    if latency := truth.parts("l3_miss_nanoseconds", socket):
        misses = truth.total("l3_misses", socket)
        yield Expectation("l3_miss_nanoseconds", "pmu_llc_read_misses_total", {}, misses)
        yield Expectation("l3_miss_nanoseconds", "pmu_llc_read_miss_wait_seconds_total", {},
                          misses * latency["-"] * 1e-9)
    yield Expectation("smis", SMIS, {}, truth.total("smis", socket))
    yield from flops(truth, socket, machine)
    yield from topdown(truth, socket)
    yield from links(truth, socket, machine)
    yield from stacks(truth, socket)


def tolerance_of(span: Span, metric: str, true_rate: float = 0) -> float:
    collector = metric.split("_")[1]
    by_design = span.last.select("pmu_collector_planned_coverage_ratio", collector=collector)
    multiplexed = by_design or (metric in ESTIMATES and span.was_multiplexed(ESTIMATES[metric]))
    if metric == SMIS and multiplexed:
        # They are so few that chance decides how many fall in a turn. Allow four standard errors.
        coverage = span.coverage(ESTIMATES[SMIS])
        # A count that is too low must not widen its own bound.
        count = max(span.growth(SMIS), true_rate * (span.last.at - span.first.at))
        return 4 * math.sqrt((1 - coverage) / (coverage * count)) + TOLERANCE
    return MULTIPLEXED_TOLERANCE if multiplexed else TOLERANCE


def compare(span: Span, truth: Truth, machine: str) -> set[str]:
    """Asserts that whatever is exported is true, and gives the quantities that all sockets have."""
    found, absent, wrong, worst = set(), set(), [], 0.0
    for socket in SOCKETS:
        for quantity, metric, labels, value in expectations(truth, socket, machine):
            if quantity.split()[0] not in truth.quantities:
                continue
            labels = labels if quantity == "smis" else {**labels, "socket": socket}
            if not span.last.select(metric, **labels):
                absent.add(quantity)
                continue
            found.add(quantity)
            is_counter = metric.endswith("_total")
            got = span.rate(metric, **labels) if is_counter else span.last.value(metric, **labels)
            if abs(got - value) > tolerance_of(span, metric, value) * value:
                wrong.append(f"{metric}{labels} is {got:.6g}, and the truth {value:.6g}")
            worst = max(worst, abs(got / value - 1) if value else 0)
    print(f"{machine}: worst difference {worst:.2%}; not exported: {sorted(absent)}")
    assert not wrong, "\n".join(wrong)
    return found - absent
