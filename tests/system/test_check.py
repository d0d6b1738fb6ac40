"""`check` in scripts, and `events` beside what `stat -e` takes."""

import gzip
import json
import os

import pytest

from harness import ROOT, run_exporter

ICX = f"--replay={ROOT}/tests/recordings/icx.rec"


def configured(folder, events):
    file = folder / "config.yaml"
    file.write_text(f"sets: {{mine: {{events: ['{events}']}}}}")
    return f"--config.file={file}"


def test_json_has_each_collectors_state():
    report = json.loads(run_exporter("check", ICX, "--format=json").stdout)
    assert report["collectors"]["core"] == {
        "state": "ok", "reason": "ok", "cause": "", "fix": "", "series": 10}
    assert report["collectors"]["flops"]["state"] == "off"
    assert report["collectors"]["flops"]["fix"] == "turn it on with --collector.flops"


@pytest.mark.parametrize("names, status", [("core,memory", 0), ("core,accelerator", 2),
                                           ("flops", 2), ("memroy", 1)])
def test_require_gives_a_status(names, status):
    assert run_exporter("check", ICX, f"--require={names}").returncode == status


@pytest.mark.parametrize("event, is_a_fault", [
    ("cycles", False), ("amd_df/event=1/", False), ("cycels", True), ("cpu/event=0x1ff/", True)])
def test_strict_fails_for_a_wrong_name_and_not_for_absent_hardware(event, is_a_fault, tmp_path):
    flags = "check", ICX, "--no-trial", configured(tmp_path, event)
    plain = run_exporter(*flags)
    assert (plain.returncode, "is valid" in plain.stdout) == (0, not is_a_fault)
    assert run_exporter(*flags, "--strict").returncode == (2 if is_a_fault else 0)


def test_it_starts_with_a_summary_and_says_a_shared_cause_once():
    text = run_exporter("check", f"--replay={ROOT}/tests/recordings/graviton.rec").stdout
    assert text.startswith("Summary        ok: memory")
    assert text.count("no event for it is known on this processor") == 1


def test_a_collector_that_cannot_work_here_is_not_offered():
    report = json.loads(run_exporter(
        "check", f"--replay={ROOT}/tests/recordings/hsx.rec", "--format=json").stdout)
    assert report["collectors"]["flops"]["state"] == "off"
    assert "--collector.flops" not in report["collectors"]["flops"]["fix"]


def test_whatever_events_lists_is_taken_and_the_reverse(tmp_path):
    installed = tmp_path / "events"
    installed.mkdir()
    (installed / "core.json.gz").write_bytes(gzip.compress(json.dumps([
        {"EventName": "MY.EVENT", "EventCode": "0x11"},
        {"MetricName": "mine", "MetricExpr": "MY.EVENT", "MetricGroup": "Ours"}]).encode()))
    env = {**os.environ, "PMU_EXPORTER_EVENTS": str(installed)}
    listed = [line.split("\t")[0] for line in
              run_exporter("events", ICX, "--format=tsv", env=env).stdout.splitlines()[1:]]
    assert {"MY.EVENT", "cs", "LLC-load-misses", "L1D_REPLACEMENT", "cpu/slots/"} <= set(listed)
    checked = run_exporter("check", ICX, "--no-trial", "--strict",
                           configured(tmp_path, ",".join(listed)), env=env)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "cpu/config=0x1c7/" in run_exporter("events", ICX, "r5301c7").stdout
    assert "a group of one metric" in run_exporter("events", ICX, "ours", env=env).stdout
