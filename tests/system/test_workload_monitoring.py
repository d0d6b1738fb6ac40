"""The workloads' rules and dashboard, in a real Prometheus that scrapes a replay with cgroups."""

import json
import re

import pytest
from harness import ROOT, Daemon, Prometheus

RULES = ROOT / "deploy/prometheus/rules.yaml"
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/workloads.json").read_text())
PANELS = [panel for panel in DASHBOARD["panels"] if "targets" in panel]
CHOICES = {"job": "fleet", "instance": "icx", "namespace": ".*", "slurm_job": "7",
           "{__from:date:seconds}": "(time() - 30)", "__range_s": "60"}
RECORDING = ROOT / "tests/recordings/icx-cgroups.rec"
FLOPS = ROOT / "tests/recordings/icx-flops"
IDLE = {"groups": [{"name": "own", "rules": [{
    "record": "socket:pmu_idle_power_watts:known",
    "expr": "0 * socket:pmu_package_power_watts:steady + 50"}]}]}
BOTH = {"shop/web", "job 7"}
# The emulated server has no resctrl, and its rates are steady, so nobody's misses rise.
MAY_BE_EMPTY = {"Memory bandwidth, measured", "Cache held, measured",
                "More cache misses than 15 minutes ago"}


def shortened(text):
    return re.sub(r"\b(2m|15m)\b|\$__rate_interval", "12s", text)


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workloads")
    (folder / "rules.yaml").write_text(shortened(RULES.read_text()))
    (folder / "idle.yaml").write_text(json.dumps(IDLE))
    with (Daemon(f"--replay={RECORDING}", "--collector.cgroup") as daemon,
          Daemon(f"--replay={FLOPS}.rec", f"--config.file={FLOPS}.yaml") as computing):
        flops = {"job_name": "flops", "static_configs": [{"targets": [computing.address]}]}
        job = {"job_name": "fleet",
               "static_configs": [{"targets": [daemon.address], "labels": {"instance": "icx"}}]}
        with Prometheus(folder, job, flops, interval="2s",
                        rule_files=[folder / "rules.yaml", folder / "idle.yaml"]) as server:
            server.await_query("cgroup:pmu_power_watts:estimated offset 12s", 120)
            yield server


def test_the_estimates_and_idle_power_add_up_to_what_is_measured(prometheus):
    # A query can see some rules of one evaluation and some of the last, so it is tried again.
    prometheus.await_query(
        "abs((sum(cgroup:pmu_power_watts:estimated > 0) + "
        "sum(socket:pmu_idle_power_watts:estimated) + "
        "sum(socket:pmu_unattributed_power_watts:estimated)) / "
        'sum(socket:pmu_power_watts:sum{domain="package"}) - 1) < 1e-6')


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_a_panel_names_the_workloads(prometheus, panel):
    for target in panel["targets"]:
        query = shortened(target["expr"])
        choices = CHOICES | ({"job": "flops"} if "pmu_flops" in query else {})
        for variable, value in choices.items():
            query = query.replace(f"${variable}", value)
        rows = prometheus.query(query)
        assert all(row.value > 0 for row in rows), rows
        if panel["title"] in MAY_BE_EMPTY:
            assert len(rows) <= len(BOTH)
        elif target["legendFormat"] == "{{who}}":
            assert {row.labels["who"] for row in rows} == BOTH
        else:
            assert len(rows) == 1
