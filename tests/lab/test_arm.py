"""The arm64 binary on emulated Arm servers, under Linux's arm_pmuv3, arm_cspmu and arm-cmn."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import ROOT, promtool_complaints
from lab.comparison import FLOPS, LEVEL_1, MULTIPLEXED_TOLERANCE, SOCKETS, TOLERANCE, topdown
from lab.guest import ARM_MACHINES, boot

CORE = {"instructions": "pmu_cpu_instructions_total", "cycles": "pmu_cpu_cycles_total",
        "ref_cycles": "pmu_cpu_reference_cycles_total", "tsc_hz": "pmu_cpu_tsc_cycles_total"}
CACHE = {"llc_references": "pmu_cpu_llc_references_total", "llc_misses": "pmu_cpu_llc_misses_total"}
DEVICES = {"pcie_read_bytes": "pmu_io_read_bytes_total",
           "pcie_write_bytes": "pmu_io_written_bytes_total"}
LISTS = ROOT / "build/tools/pmu-events/arch"


def of_grace(truth, socket):
    def total(*quantities, of=socket):
        return sum(truth.total(quantity, of) for quantity in quantities)

    cores, peer = {"traffic": "cpu"}, 1 - socket
    yield "pmu_memory_read_bytes_total", cores, total("dram_read_bytes")
    yield "pmu_memory_written_bytes_total", cores, total("dram_write_bytes")
    yield ("pmu_interconnect_transmit_bytes_total", cores,
           total("remote_write_bytes") + total("remote_read_bytes", of=peer))
    yield ("pmu_interconnect_receive_bytes_total", cores,
           total("remote_read_bytes") + total("remote_write_bytes", of=peer))
    yield "pmu_uncore_cycles_total", {}, total("uncore_clock_hz")
    yield "pmu_llc_read_misses_total", {}, total("dram_read_bytes") / 64
    yield ("pmu_llc_read_miss_wait_seconds_total", {},
           total("dram_read_bytes") / 64 * total("dram_latency_picoseconds") * 1e-12)
    for way, word in ("read", "read"), ("write", "written"):
        metric = f"pmu_nvlink_{word}_bytes_total"
        yield metric, {"link": "c2c"}, total(f"c2c0_{way}_bytes", f"c2c1_{way}_bytes")
        yield metric, {"link": "cnvlink"}, total(f"cnvlink_{way}_bytes")


def sums(truth, socket, metrics):
    return [(metric, {}, truth.total(quantity, socket)) for quantity, metric in metrics.items()]


def assert_true(span, expected_of, tolerance=TOLERANCE):
    errors = {f"{metric}{labels} of socket {socket}":
              span.rate(metric, socket=socket, **labels) / value - 1
              for socket in SOCKETS for metric, labels, value in expected_of(socket)}
    print(f"worst difference {max(map(abs, errors.values())):.2%}")
    assert {name: error for name, error in errors.items() if abs(error) > tolerance} == {}


@pytest.fixture(scope="module", params=ARM_MACHINES)
def guest(request, tmp_path_factory):
    with boot(request.param, tmp_path_factory.mktemp(request.param)) as booted:
        yield booted


def test_the_defaults_are_true(guest):
    def expected(socket):
        yield from sums(guest.truth, socket, CORE | CACHE | DEVICES)
        if guest.machine == "grace":
            yield from of_grace(guest.truth, socket)
        else:
            yield "pmu_memory_transferred_bytes_total", {}, guest.truth.total("dram_bytes", socket)

    with guest.daemon():
        span = guest.measure()
    assert_true(span, expected)
    assert span.last.reasons()["memory"] == span.last.reasons()["core"] == "ok"
    assert bool(span.last.select("pmu_memory_read_bytes_total")) == (guest.machine == "grace")
    assert span.growth("pmu_collector_errors_total") == 0
    assert promtool_complaints(span.last.text) == ""


def slots_and_flops(truth, socket):
    yield FLOPS, {}, truth.total("flops", socket)
    for each in topdown(truth, socket):
        if each.labels["category"] in LEVEL_1:
            yield each.metric, each.labels, each.value
        else:
            return


def test_top_down_and_flops_are_true_beside_the_defaults(guest):
    with guest.daemon("--collector.topdown", "--collector.flops"):
        span = guest.measure(15)
    assert_true(span, lambda socket: slots_and_flops(guest.truth, socket), MULTIPLEXED_TOLERANCE)


def test_stat_takes_generic_names_and_the_kernels_catalog(guest):
    rows = [json.loads(line) for line in guest.exporter(
        "stat", f"--catalog={LISTS}", "-e", "branch-misses,LL_CACHE_MISS_RD", "-M", "backend_bound",
        "--interval=3", "--count=1", "--format=json").splitlines()]
    print(rows)
    for socket in SOCKETS:
        got = {row["name"]: row["value"] for row in rows if row["labels"]["socket"] == str(socket)}
        shares = guest.truth.parts("topdown_backend_bound", socket).values()
        assert got["backend_bound"] == pytest.approx(100 * sum(shares) / len(shares), rel=TOLERANCE)
        assert got["branch-misses"] / got["LL_CACHE_MISS_RD"] == pytest.approx(
            guest.truth.total("branch_misses", socket) / guest.truth.total("llc_misses", socket),
            rel=TOLERANCE)


def test_it_can_be_recorded(guest):
    recording = guest.folder / f"{guest.machine}.rec"
    guest.exporter("record", recording.name, "--duration=3")
    assert "memory" in guest.exporter("check", f"--replay={recording.name}")
    kept = ROOT / "tests/recordings" / recording.name
    if os.environ.get("PMU_KEEP_RECORDINGS") and not kept.exists():
        shutil.copy(recording, kept)


@pytest.mark.parametrize("counters", [6, 2])
def test_a_job_is_counted_by_its_cgroup_also_on_a_small_instance(counters, tmp_path):
    job = f"/usr/bin/python3 -IS {Path(__file__).with_name('job.py')}"
    with boot("graviton", tmp_path, f"--append=lab.counters={counters}") as guest:
        with guest.daemon("--collector.cgroup", launcher="taskset -c 0"):
            first = guest.scrape()
            seconds = float(guest.run(f"{job} /sys/fs/cgroup/docker/job 1 4"))
            span = guest.measure(5)
        assert_true(span, lambda socket: sums(guest.truth, socket, CORE))
    assert bool(first.select("pmu_cpu_llc_misses_total")) == (counters == 6)
    assert span.coverage("core") == pytest.approx(1)
    assert span.last.total("pmu_cgroup_instructions_total", cgroup="/docker/job") == pytest.approx(
        seconds * guest.truth.parts("instructions", 0)["1"], rel=TOLERANCE)


def test_top_down_and_flops_are_true_on_two_counters(tmp_path):
    with boot("graviton", tmp_path, "--append=lab.counters=2") as guest:
        with guest.daemon("--collector.topdown", "--collector.flops"):
            span = guest.measure(20)
    assert_true(span, lambda socket: slots_and_flops(guest.truth, socket), MULTIPLEXED_TOLERANCE)
