"""Direct access gives the truth, with no uncore driver in the kernel."""

import json
import re
import statistics
import time

import pytest

from benchmarks.in_the_lab import pcm_cost, steady_cost
from harness.corpus import CORPUS, needs_corpus
from lab.comparison import SOCKETS, THREADS, TOLERANCE, compare
from lab.guest import PORT, Span, boot
from lab.registers import (DIRECT, SLOW_SCRAPE, accesses, measure, rates, uncore_running,
                           uncore_writes)
from lab.test_truth import BY_DEFAULT as THROUGH_PERF

BY_DEFAULT = {machine: THROUGH_PERF[machine] | {"core_volts"}
              for machine in ("icx", "clx", "hsx", "spr")}
# The kernel attaches all four to link 0.
BY_DEFAULT["spr"] |= {"link_tx_data_bytes", "link_rx_data_bytes", "link_tx_non_data_flits"}
BOXES = {
    "icx": {"ubox": 1, "pcu": 1, "cha": 40, "iio": 6, "irp": 6, "m2pcie": 6, "m2m": 4, "upi": 3,
            "m3upi": 3, "imc": [0, 1, 3, 4, 6, 7, 9, 10]},
    "clx": {"ubox": 1, "pcu": 1, "cha": 28, "iio": 6, "irp": 6, "m2pcie": 4, "m2m": 2, "upi": 3,
            "m3upi": 3, "imc": 6},
    "hsx": {"ubox": 1, "pcu": 1, "cbox": 2, "sbox": 4, "ha": 2, "qpi": 2, "r3qpi": 2, "r2pcie": 1,
            "irp": 1, "imc": [0, 1, 4, 5]},
    "spr": {"pcu": 1, "cha": 56, "iio": 12, "irp": 12, "m2pcie": 12, "m2m": 4, "upi": 4,
            "m3upi": 4, "imc": 8},
}
ONLY_SETS = "--collector.disable-defaults"


def assert_true(guest, span):
    assert BY_DEFAULT[guest.machine] - compare(span, guest.truth, guest.machine) == set()
    assert span.last.total("pmu_collector_errors_total") == 0


def assert_left_clean(guest):
    written = uncore_writes(guest)
    kinds = {re.sub(r"\d+$|(?<=^filter)_.*", "", role) for role in written}
    assert kinds and kinds <= {"ctl", "filter", "box_ctl"}
    assert accesses(guest)["refused"] == 0
    assert uncore_running(guest) == []


@pytest.mark.parametrize("machine", BY_DEFAULT)
def test_defaults_match_the_truth_and_only_controls_are_written(machine, tmp_path):
    with boot(machine, tmp_path, "--no-uncore-driver") as guest:
        with guest.daemon(DIRECT):
            assert_true(guest, measure(guest))
        assert_left_clean(guest)


@pytest.mark.parametrize("machine", BY_DEFAULT)
def test_counters_that_wrap_lose_nothing(machine, tmp_path):
    # Programmable counters wrap as they start, and the others between the scrapes.
    with boot(machine, tmp_path, "--no-uncore-driver", "--near-wrap", "--wrap-after=45") as guest:
        booted = float(guest.run("cut -d' ' -f1 /proc/uptime"))
        with guest.daemon(DIRECT):
            first = guest.scrape(within=SLOW_SCRAPE)
            assert first.at < booted + 42, "too slow to see the wrap"
            time.sleep(booted + 55 - first.at)
            span = Span(first, guest.scrape(within=SLOW_SCRAPE))
            assert_true(guest, span)
            assert span.coverage("cache") == pytest.approx(1)
            assert first.value("pmu_collector_running_seconds_total", collector="cache") == \
                pytest.approx(first.value("pmu_collector_enabled_seconds_total", collector="cache"))


@pytest.mark.parametrize("machine", BOXES)
def test_an_event_counts_at_its_own_rate_on_every_box(machine, tmp_path):
    events = {unit: f"uncore_{unit}/event=0x5a,umask=0x40/" for unit in BOXES[machine]}
    config = f"sets: {{each: {{events: {list(events.values())}}}}}"
    with boot(machine, tmp_path, "--no-uncore-driver") as guest:
        with guest.daemon(DIRECT, ONLY_SETS, config=config):
            span = measure(guest)
        worst = 0
        for unit, boxes in BOXES[machine].items():
            for socket in SOCKETS:
                numbers = range(boxes) if isinstance(boxes, int) else boxes
                true = sum(rates(guest, unit, socket, numbers, 0x405a))
                got = span.rate("pmu_events_total", event=events[unit], socket=socket)
                assert got == pytest.approx(true, rel=TOLERANCE), unit
                worst = max(worst, abs(got / true - 1))
        print(f"{machine}: worst difference {worst:.2%}")
        assert_left_clean(guest)


def test_more_events_than_counters_are_multiplexed_under_their_constraints(tmp_path):
    # Two fit only the first counter, and the others need a filter value each.
    events = {f"uncore_cha_3/event={code & 0xff:#x},umask={code >> 8:#x},config1={filter_:#x}/":
              (code, filter_) for code, filter_ in
              [(0x0111, 0), (0x2136, 0x40433 << 32), (0x2135, 0x40033 << 32), (0x0150, 0),
               (0x0250, 0), (0x015a, 0)]}
    with boot("clx", tmp_path, "--no-uncore-driver") as guest:
        with guest.daemon(DIRECT, ONLY_SETS, config=f"sets: {{many: {{events: {list(events)}}}}}"):
            time.sleep(3)
            span = measure(guest)
        assert span.coverage("many") < 0.7
        for event, (code, filter_) in events.items():
            assert span.rate("pmu_events_total", event=event, socket=1) == pytest.approx(
                rates(guest, "cha", 1, [3], code, filter_)[0], rel=TOLERANCE), event
        assert_left_clean(guest)


@needs_corpus
@pytest.mark.parametrize("machine, group", [("clx", "optane-bandwidth-cascadelake.txt"),
                                            ("hsx", "qpi-links-haswell-ep.txt")])
def test_a_group_and_the_defaults_give_the_same_series_as_through_perf(machine, group, tmp_path):
    config = f"sets: {{example: {{likwid_group: {CORPUS}/examples/{group}}}}}"
    spans, defaults = {}, {}
    with boot(machine, tmp_path) as guest:
        for backend in ("perf", "direct"):
            with guest.daemon(f"--backend={backend}", ONLY_SETS, config=config):
                spans[backend] = measure(guest)
            with guest.daemon(f"--backend={backend}"):
                defaults[backend] = {(sample.name, str(sample.labels))
                                     for sample in guest.scrape(within=10).samples}
    assert {name for name, _ in defaults["perf"] ^ defaults["direct"]} == {"pmu_core_voltage_volts"}

    perf, direct = ({(name, str(labels)): span.rate(name, **labels)
                     for name, labels, _ in span.last.samples if name.endswith("_total")
                     and name.startswith(("pmu_example_", "pmu_events_"))}
                    for span in spans.values())
    assert sum(name.endswith("_bytes_total") for name, _ in perf) >= 6
    assert direct == pytest.approx(perf, rel=TOLERANCE)
    worst = max(abs(direct[key] / perf[key] - 1) for key in perf if perf[key])
    print(f"{machine}: {len(perf)} series, worst difference {worst:.2%}")


def test_stat_counts_likwid_counters_that_perf_lacks_and_gives_the_rest_back(tmp_path):
    (tmp_path / "group.txt").write_text("""SHORT Fixed counters
EVENTSET
VTG0 VOLTAGE_CORE
WBOX0FIX CORES_IN_C3
WBOX2FIX CORES_IN_P3
UBOXFIX UNCORE_CLOCKTICKS
MBOX2FIX MBOX_CLOCKTICKS
MDEV1C0 DDR_READ_BYTES
METRICS
volts VTG0
core_c3 WBOX0FIX*inverseClock/time
package_c3 WBOX2FIX*inverseClock/time
uncore_clock UBOXFIX/time
dram_clock 2*MBOX2FIX/time
controller_reads 64*MDEV1C0/time
""")
    with boot("icx", tmp_path, "--no-uncore-driver") as guest:
        lines = guest.exporter("stat", DIRECT, "-g", "./group.txt", "--interval=10", "--count=1",
                               "--format=json")
        assert_left_clean(guest)
    print(lines)
    rows, truth = [json.loads(line) for line in lines.splitlines()], guest.truth
    for socket in SOCKETS:
        got = {row["name"]: row["value"] for row in rows if row["labels"]["socket"] == str(socket)}
        reads = truth.parts("dram_read_bytes", socket)
        true = {"volts": statistics.mean(truth.parts("core_volts", socket).values()),
                "core_c3": truth.total("core_c3_residency", socket) / THREADS,
                "package_c3": truth.total("package_c3_residency", socket),
                "uncore_clock": truth.total("uncore_clock_hz", socket),
                "dram_clock": truth.total("dram_clock_hz", socket),
                "controller_reads": reads["3"] + reads["4"]}
        assert {name: got[name] for name in true} == pytest.approx(true, rel=TOLERANCE)


def test_it_takes_a_fifth_of_the_register_accesses_of_pcm_at_most(tmp_path):
    with boot("icx", tmp_path, "--no-uncore-driver", "--cores=4") as guest:
        with guest.daemon(DIRECT) as pid:
            ours = steady_cost(guest, pid, PORT).accesses
    theirs = pcm_cost(tmp_path, "--no-uncore-driver").accesses
    print(f"{ours} against {theirs}: {ours / theirs:.1%}")
    assert ours <= theirs / 5
