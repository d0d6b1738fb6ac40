"""The accelerator collector matches the truth, through perf, telemetry and registers."""

import time

import pytest

from harness import promtool_complaints
from harness.corpus import CORPUS, needs_corpus
from lab.accelerators import CONTROLS, INPUT, REQUESTS, assert_true, set_telemetry, telemetry
from lab.comparison import SOCKETS, TOLERANCE
from lab.guest import boot

ALONE = ["--collector.disable-defaults", "--collector.accelerator"]
ALL_KINDS = ["dsa", "iaa", "qat"]
FINE = "collectors: {accelerator: {by_engine: true, by_work_queue: true}}"
NO_DRIVERS = "--append=initcall_blacklist=lab_idxd_init,lab_qat_init"
FIRST_SAMPLE = 3  # Seconds.


def as_nobody(*capabilities):
    names = ",".join(f"+{name}" for name in capabilities)
    return (f"setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps={names} "
            f"--ambient-caps={names}")


def leave_filters_behind(guest):
    """On all eight counters of one device."""
    event = "dsa0/event_category=1,event=1,filter_eng=1,filter_wq=1/"
    guest.run(f"perf stat -a {f'-e {event} ' * 8} sleep 0.2")


def take_longer_turns(guest, pmus):
    """Emulated counters stand still for much of a short turn, while they are programmed."""
    guest.run(f"for pmu in /sys/bus/event_source/devices/{pmus}; do "
              "echo 100 > $pmu/perf_event_mux_interval_ms; done")


def counting(guest):
    return [row for row in guest.running() if row[0] in ("dsa", "iax")]


@pytest.mark.parametrize("options", [[], ["--snc"]])
def test_all_twelve_devices_match_the_truth(options, tmp_path):
    with boot("spr", tmp_path, *options) as guest:
        leave_filters_behind(guest)
        set_telemetry(guest, 3, CONTROLS.replace("*", "*6b*"))
        with guest.daemon(*ALONE, config="collectors: {accelerator: {enable_qat_telemetry: true}}"):
            time.sleep(FIRST_SAMPLE)
            span = guest.measure(30)
            assert telemetry(guest) == ["3", "1", "1", "1"]
        assert telemetry(guest) == ["3", "0", "0", "0"]
    assert_true(span, guest.truth, ALL_KINDS)
    assert len({sample.labels["device"] for sample in span.last.select(INPUT)}) == 12
    assert span.last.reasons() == {"accelerator": "ok"}
    assert span.last.total("pmu_collector_errors_total") == 0
    assert promtool_complaints(span.last.text) == ""


def test_defaults_privileges_and_finer_series(tmp_path):
    with boot("spr", tmp_path) as guest:
        with guest.daemon(*ALONE, launcher=as_nobody("perfmon")):
            span = guest.measure(5)
        assert_true(span, guest.truth, ["dsa", "iaa"])
        assert span.last.reasons() == {"accelerator": "permission_denied"}
        assert span.last.value("pmu_collector_up") == 1

        take_longer_turns(guest, "[di][sa][ax][0-9]")
        with guest.daemon(*ALONE, config=FINE, launcher=as_nobody("perfmon", "dac_read_search")):
            assert guest.scrape().reasons() == {"accelerator": "disabled"}
            assert telemetry(guest) == ["0"] * 4
            assert "not enabled" not in guest.run("dmesg")
            set_telemetry(guest, 1)
            guest.scrape()
            time.sleep(FIRST_SAMPLE)
            span = guest.measure(20)
        assert telemetry(guest) == ["1"] * 4
    assert_true(span, guest.truth, ALL_KINDS, split=True)
    assert len(span.last.select(INPUT, device="dsa0")) == 4
    assert len(span.last.select(INPUT, device="iax1")) == 8
    shared = span.last.select(REQUESTS, device="dsa0", queue="shared")
    assert [sample.labels["work_queue"] for sample in shared] == ["0", "1", "2", "3"]


@pytest.mark.parametrize("options", [[], ["--snc"]])
def test_direct_access_needs_no_driver(options, tmp_path):
    with boot("spr", tmp_path, NO_DRIVERS, *options) as guest:
        assert "modprobe idxd" in guest.exporter("check", *ALONE)
        with guest.daemon(*ALONE, "--backend=direct"):
            span = guest.measure()
            assert len(counting(guest)) == 8 * 4
        assert counting(guest) == []
    assert_true(span, guest.truth, ["dsa", "iaa"], direct=True)
    assert span.last.reasons() == {"accelerator": "not_supported"}  # QAT's


def test_direct_access_sets_its_own_filters(tmp_path):
    with boot("spr", tmp_path) as guest:
        leave_filters_behind(guest)
        with guest.daemon(*ALONE, "--backend=direct"):
            assert_true(guest.measure(), guest.truth, ["dsa", "iaa"], direct=True)
        with guest.daemon(*ALONE, "--backend=direct", config=FINE):
            span = guest.measure(15)
    assert_true(span, guest.truth, ["dsa", "iaa"], direct=True, split=True)
    assert len(span.last.select(INPUT, device="0000:6a:01.0")) == 4


@needs_corpus
def test_pcm_iios_file_runs_as_a_set(tmp_path):
    config = f"sets: {{iio: {{pcm_file: {CORPUS}/pcm/opCode-6-106.txt}}}}"
    with boot("icx", tmp_path) as guest:
        take_longer_turns(guest, "uncore_iio_[0-9]")
        with guest.daemon("--collector.disable-defaults", config=config):
            time.sleep(3)
            span = guest.measure(20)
    assert span.last.reasons() == {"iio": "ok"}
    assert len(span.last.select("pmu_events_total")) == 40 * 6 * 2
    worst = 0
    for socket in SOCKETS:
        for quantity, name in ("iio_in_bytes", "ib_write"), ("iio_out_bytes", "ib_read"):
            for place, value in guest.truth.parts(quantity, socket).items():
                stack, port = place.split(".")
                series = span.last.select(f"pmu_iio_{name}_total", socket=socket, stack=stack)
                [labels] = [each.labels for each in series
                            if each.labels["part"].startswith(f"Part{port} ")]
                rate = span.rate(f"pmu_iio_{name}_total", **labels)
                assert rate == pytest.approx(value, rel=TOLERANCE), labels
                worst = max(worst, abs(rate / value - 1) if value else 0)
    print(f"worst difference: {worst:.2%}")
    assert promtool_complaints(span.last.text) == ""
