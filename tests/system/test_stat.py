"""`events`, `stat` and a served set, on a made-up machine whose events count nanoseconds."""

import csv
import json
import re
import signal
import subprocess

import pytest
from harness import EXPORTER, Daemon, promtool_complaints, run_exporter, wait_for
from system.made_up_machine import COUNTS_PER_SECOND

AWKWARD = '=1+1 "a", \\z\x1b[31m\n<i>'
AS_TEXT = '=1+1 "a", \\z [31m <i>'
CATALOG = [
    {"EventName": "LINES.READ", "Unit": "iMC", "EventCode": "0x04", "UMask": "0x03",
     "ScaleUnit": "64Bytes", "BriefDescription": "Lines that were fetched."},
    {"EventName": "LINES.WRITTEN", "Unit": "iMC", "EventCode": "0x04", "UMask": "0x0c",
     "BriefDescription": AWKWARD},
    {"EventName": "ELSEWHERE", "Unit": "CHA", "EventCode": "0x01"},
    {"MetricName": "bandwidth", "MetricGroup": "memory", "ScaleUnit": "1GB/s",
     "MetricExpr": "LINES.READ * 64 / 1e9 / duration_time"},
    {"MetricName": AWKWARD, "BriefDescription": AWKWARD, "ScaleUnit": "100%",
     "MetricExpr": "LINES.READ / (LINES.READ + LINES.WRITTEN)"},
]


@pytest.fixture
def flags(machine, tmp_path):
    machine.add_memory_channels(2)
    (tmp_path / "catalog.json").write_text(json.dumps(CATALOG))
    return [*machine.flags, f"--catalog={tmp_path}/catalog.json"]


def output_of(*arguments):
    done = run_exporter(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_events_lists_encodings_and_says_what_it_leaves_out(flags):
    done = run_exporter("events", "--format=tsv", *flags)
    assert [line.split("\t") for line in done.stdout.splitlines()][:5] == [
        ["name", "pmu", "config", "config1", "config2"],
        ["LINES.READ", "uncore_imc", "0x0", "0x304", "0x0"],
        ["LINES.WRITTEN", "uncore_imc", "0x0", "0xc04", "0x0"],
        ["uncore_imc/cas_count_read/", "uncore_imc", "0x0", "0x304", "0x0"],
        ["uncore_imc/cas_count_write/", "uncore_imc", "0x0", "0xc04", "0x0"]]
    assert "\ncs\tsoftware\t0x3\t" in done.stdout
    assert " that this machine does not have" in done.stderr
    assert "not available: this machine has no uncore_cha" in output_of("events", "else*", *flags)


def test_events_searches_names_and_descriptions(flags):
    assert output_of("events", "FETCHED", *flags).split() == [
        "LINES.READ", "uncore_imc/config=0x0,config1=0x304/", "Lines", "that", "were", "fetched."]
    assert f"    {AS_TEXT}\n" in output_of("events", "lines.written", *flags)
    assert output_of("events", "--metrics", "memory", *flags).startswith("bandwidth [GB/s]\n")
    assert "did you mean 'LINES.READ'?" in run_exporter("events", "LINES.RAED", *flags).stderr


def test_stat_gives_counts_and_metrics_for_each_interval(counting, machine, flags):
    rows = [json.loads(line) for line in output_of(
        "stat", "-e", "lines.read", "-m", "memory", "--interval=0.5", "--count=3", "--format=json",
        *flags).splitlines()]
    assert {tuple(row) for row in rows} == {("time", "name", "labels", "value")}
    assert len(rows) == 3 * 2 * len(machine.sockets)
    first = [row for row in rows if row["labels"]["socket"] == "0"]
    assert [row["value"] for row in first if row["name"] == "bandwidth"] == \
        pytest.approx([2 * 64] * 3, rel=0.1)
    # A loaded machine can put any time between a reading and its stamp.
    counted = sum(row["value"] for row in first if row["name"] == "lines.read")
    assert counted == pytest.approx(2 * COUNTS_PER_SECOND * rows[-1]["time"], rel=0.4)


def test_stat_shows_the_built_in_metrics_as_rates(counting, flags):
    rows = csv.DictReader(output_of("stat", "--count=1", "--format=csv", *flags).splitlines())
    read = next(row for row in rows if row["name"] == "pmu_memory_read_bytes_per_second")
    assert read["labels"] == "numa_node=0 socket=0 technology=ddr"
    assert float(read["value"]) == pytest.approx(2 * 64 * COUNTS_PER_SECOND, rel=0.1)


def test_a_files_names_stay_text_in_every_format(counting, flags):
    def shown(form):
        return output_of("stat", "-m", AWKWARD, "--count=1", f"--format={form}", *flags)

    assert json.loads(shown("json").splitlines()[0])["name"] == AS_TEXT
    row = next(csv.DictReader(shown("csv").splitlines()))
    assert (row["name"], row["unit"]) == ("'" + AS_TEXT, "%")
    assert float(row["value"]) == pytest.approx(50, rel=0.1)
    assert shown("table").splitlines()[1].startswith(f"{AS_TEXT} [%] ")


def test_stat_wraps_a_command_and_ends_as_it_does(counting, flags, tmp_path):
    stat = ["stat", "-e", "LINES.READ", "--format=json", "-o", tmp_path / "out", *flags, "--"]
    done = run_exporter(*stat, "sh", "-c", 'sleep 1.2; echo "$0"; exit 7', "--count")
    assert (done.returncode, done.stdout) == (7, "--count\n")
    rows = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    assert len({row["time"] for row in rows}) == 1
    assert rows[0]["value"] > 2 * COUNTS_PER_SECOND * 1.15
    assert run_exporter(*stat, "sh", "-c", "kill -9 $$").returncode == 128 + signal.SIGKILL
    assert "run no-such-command" in run_exporter(*stat, "no-such-command").stderr


def test_an_interrupt_ends_stat_cleanly(counting, flags):
    with subprocess.Popen([EXPORTER, "stat", "-e", "LINES.READ", "--interval=0.2", *flags],
                          stdout=subprocess.PIPE, text=True) as stat:
        assert re.match(r"\d\d:\d\d:\d\d, at ", stat.stdout.readline())
        stat.send_signal(signal.SIGINT)
        stat.communicate()
    assert stat.returncode == 0


@pytest.mark.parametrize("arguments, cause", [
    (["-e", "LINES.READ,LINES.RAED"], "unknown event 'LINES.RAED'; did you mean 'LINES.READ'?"),
    (["-m", "bandwith"], "did you mean 'bandwidth'?"),
    (["-e", "imc/umask=0x100/"], "does not fit the 8 bits"),
    (["-e", "ELSEWHERE"], "this machine has no uncore_cha"),
    (["-g", "MEM"], "LIKWID's names are not known for this processor"),
    (["--interval=0,5"], "expected 0.01 to 86400 seconds"),
])
def test_stat_refuses_before_it_runs_the_command(flags, arguments, cause):
    done = run_exporter("stat", *arguments, *flags, "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_two_sets_share_a_page_that_prometheus_accepts(counting, flags, config):
    sets = {"one": {"events": ["LINES.READ", "imc/event=1,name='a \"b\" \\'/"]},
            "two": {"events": "LINES.READ", "metrics": [AWKWARD, "bandwidth"]}}
    with Daemon(*flags, config(json.dumps({"sets": sets}))) as daemon:
        page = wait_for(lambda: "pmu_two_1_1_a_z_31m_i_ratio" in (p := daemon.scrape()).names and p,
                        "the gauge's first window")
    assert promtool_complaints(page.text) == ""
    assert (page.reasons()["one"], page.reasons()["two"]) == ("ok", "ok")
    assert page.value("pmu_events_total", set="one", event='a "b" \\', socket=0) > 0
    for name, family in ("one", "lines_read"), ("two", "bandwidth"):
        assert page.value(f"pmu_{name}_{family}_bytes_total", socket=0) == pytest.approx(
            64 * page.value("pmu_events_total", set=name, event="LINES.READ", socket=0))
