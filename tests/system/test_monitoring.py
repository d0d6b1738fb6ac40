"""The rules, alerts and dashboards, in a real Prometheus that scrapes replays of lab machines."""

import contextlib
import fcntl
import json
import math
import re
import subprocess
import sys

import pytest
import yaml
from harness import ROOT, Daemon, Prometheus
from harness.prometheus import tool
from system.made_up_machine import MadeUpMachine

RULES, ALERTS = (ROOT / f"deploy/prometheus/{name}.yaml" for name in ("rules", "alerts"))
DASHBOARDS = ROOT / "deploy/grafana/dashboards"
MACHINES = ["icx", "clx", "hsx", "spr", "zen4"]
JOBS = {"arm", "fleet", "yielding", "pods", "rome", "newer", "zen"}
WINDOW = "12s"  # In place of minutes.

# What each machine has, on each of its two sockets. spr's links are withheld under the lab's
# kernel, and its remote reads do not fit; zen4's links have no busy time. clx is served by channel.
NODES, SOCKETS, XEONS = 5, 10, 4
BUSY_LINKS = 2 * (3 + 3 + 2)
TECHNOLOGIES = SOCKETS + 2 * 2
DOMAINS = {"icx": 6, "clx": 4, "hsx": 4, "spr": 5, "zen4": 2}
QAT_DEVICES, QAT_ENGINES, DSA_AND_IAA = 4, 7, 8

# Only the job `newer` has these, as the other recordings are older than their collectors.
NEWER = re.compile("throttled|smis|floating_point|fullest", re.IGNORECASE)

# The number of series of each rule. A rule of the fleet that is not here has one.
RULE_SIZES = {
    "socket:pmu_cpus:counted": SOCKETS,
    "socket:pmu_cpu_instructions:rate2m": SOCKETS,
    "socket:pmu_cpu_cycles:rate2m": SOCKETS,
    "socket:pmu_ipc:ratio": SOCKETS,
    "socket:pmu_core_frequency_hertz:avg": SOCKETS,
    "socket:pmu_uncore_frequency_hertz:avg": 2 * XEONS,
    "socket:pmu_memory_read_bytes:rate2m": TECHNOLOGIES,
    "socket:pmu_memory_written_bytes:rate2m": TECHNOLOGIES,
    "socket:pmu_memory_transferred_bytes:rate2m": TECHNOLOGIES,
    "socket:pmu_memory_utilization:ratio": SOCKETS,
    "socket:pmu_memory_latency_seconds:avg": 2 * XEONS,
    "socket:pmu_memory_served_read_bytes:rate2m": 3 * 2 * 2,
    "socket:pmu_memory_remote:ratio": 3 * 2,
    "socket:pmu_power_watts:sum": sum(DOMAINS.values()),
    "socket:pmu_power_of_limit:ratio": 2 * XEONS,
    "link:pmu_interconnect_utilization:ratio": BUSY_LINKS,
    "engine:pmu_accelerator_utilization:ratio": QAT_DEVICES * QAT_ENGINES,
    "collector:pmu_coverage:ratio": "pmu_collector_up == 1",
    "collector:pmu_collector_up:ever": "pmu_collector_up == 1",
    "instance:pmu_cpus_counted:ratio": NODES,
    "instance:pmu_ipc:ratio": NODES,
    "instance:pmu_core_frequency_hertz:avg": NODES,
    "instance:pmu_uncore_frequency_hertz:avg": XEONS,
    "instance:pmu_memory_utilization:max": NODES,
    "instance:pmu_memory_latency_seconds:max": XEONS,
    "instance:pmu_memory_remote:ratio": 3,
    "instance:pmu_interconnect_utilization:max": 3,
    "instance:pmu_power_watts:sum": sum((series + 1) // 2 for series in DOMAINS.values()),
    "instance:pmu_package_temperature_celsius:max": NODES,
    "instance:pmu_processor:info": NODES,
    "instance:pmu_busy:ratio": NODES,
    "instance:pmu_busy_core_frequency_hertz:avg": "instance:pmu_busy:ratio > 0.5",
    "socket:pmu_memory_burst:ratio": SOCKETS,
    "socket:pmu_throttled:ratio": 2 * 3,
    "instance:pmu_throttled:max": 1,
    "instance:pmu_smis:rate5m": 1,
    **{f"job_model:pmu_{name}": size for name, size in {
        "nodes:count": NODES, "ipc:ratio": NODES, "core_frequency_hertz:median": NODES,
        "uncore_frequency_hertz:median": XEONS, "throttled:max": 3, "smis:max": 1,
        "power_watts:sum": "instance:pmu_power_watts:sum",
        **{f"memory_{way}_bytes:rate2m": NODES + 2 for way in ("read", "written", "transferred")},
        **{f"{quantity}:{how}": models for how in ("median", "max") for quantity, models in [
            ("memory_utilization", NODES), ("memory_latency_seconds", XEONS), ("memory_remote", 3),
            ("interconnect_utilization", 3), ("package_temperature_celsius", NODES)]}}.items()},
    "job:pmu_collectors:count": "count by (job, collector, reason) (pmu_collector_status_info)",
    "job:pmu_coverage:min": "count by (job, collector) (pmu_collector_up == 1)",
    "job:pmu_memory_read_bytes:rate2m": 2,
    "job:pmu_memory_written_bytes:rate2m": 2,
    "job:pmu_memory_transferred_bytes:rate2m": 2,
    "job:pmu_power_watts:sum": 4,
    "job:pmu_accelerator_input_bytes:rate2m": 3,
    "job:pmu_accelerator_utilization:max": QAT_ENGINES,
}
# The number of series that each alert watches.
ALERT_SIZES = {
    "PmuMemorySaturated": SOCKETS, "PmuLinkSaturated": BUSY_LINKS, "PmuNumaImbalance": NODES,
    "PmuRemoteMemoryHigh": 3, "PmuMemoryChannelUnderused": 2 * 6, "PmuPowerCapped": 2 * XEONS,
    "PmuPackageHot": SOCKETS, "PmuAcceleratorSaturated": QAT_DEVICES * QAT_ENGINES,
    "PmuLowCoverage": "pmu_collector_up == 1", "PmuCollectorDown": "pmu_collector_up == 1",
    "PmuExporterDown": NODES, "PmuReloadFailed": NODES, "PmuLongYield": 0,
    "PmuCgroupsSkipped": 0, "PmuMemoryBursts": SOCKETS, "PmuThrottled": 0, "PmuSmiStorm": 0,
    "PmuHistoryNotSaved": 0,
    "PmuClockBelowPeers": "instance:pmu_busy:ratio > 0.5",
}
# The number of series of each of a panel's queries. A panel that is not here has one for each
# socket if its legend names the socket, and otherwise one.
DEVICES = QAT_DEVICES + DSA_AND_IAA
PANEL_SIZES = {
    "fleet": {
        "Fullest memory buses": NODES, "Busiest links": 3, "Most remote reads": 3, "Hottest": NODES,
        "Share of the memory peak": NODES, "Memory latency": XEONS, "Remote reads": 3,
        "Link utilisation": 3, "Instructions per cycle": NODES, "Clocks": [NODES, XEONS],
        "Temperature": NODES, "Throttled": 3,
        "Memory bandwidth": 2, "Power": 2, "Accelerator input": 3,
        "Busiest QAT engines": QAT_ENGINES, "Lowest coverage": "job:pmu_coverage:min",
        "Collectors that lack series":
            'job:pmu_collectors:count{reason!="ok", reason!="not_present"}'},
    "node": {
        "Memory bandwidth": [4, 4, 0], "Reads by channel": 12, "Sent to other sockets": 6,
        "Link utilisation": 6, "Where the pipeline's slots go": 4, "Power": [4, 2],
        "The same at level 2": 8, "Written by each PCIe device": 10, "Floating point": 2,
        "Throttled": 6, "Cores asleep": 4, "Package asleep": 4,
        "Collectors that lack series": 'pmu_collector_status_info{instance="spr", reason!="ok"}',
        "Coverage": 'pmu_collector_up{instance="icx"} == 1'},
    "accelerators": {
        "Devices": 3, "Input by kind": 3, "Input": DEVICES, "Output": DEVICES,
        "Requests": 2 * DSA_AND_IAA, "Input for each request": DSA_AND_IAA,
        "QAT engine utilisation": QAT_DEVICES * QAT_ENGINES, "QAT latency": QAT_DEVICES * 2},
}
NOT_ON_ICX = {"Reads by channel": "clx", "Collectors that lack series": "spr",
              "The same at level 2": "spr"}
# A figure in the wrong unit falls outside these.
RANGES = {"percentunit": (0, 1.001), "Bps": (1e6, 1e13), "watt": (3, 5000), "rothz": (8e8, 5e9),
          "s": (2e-8, 1e-3), "celsius": (20, 110), "none": (0.1, 20), "reqps": (100, 1e9),
          "bytes": (8, 1e8), "ops": (20, 60), "flops": (1e8, 1e14)}


def rules_of(file):
    return [rule for group in yaml.safe_load(file.read_text())["groups"] for rule in group["rules"]]


def panels():
    return [pytest.param(file.stem, panel, id=f"{file.stem}: {panel['title']}")
            for file in sorted(DASHBOARDS.iterdir()) if file.stem != "workloads"
            for panel in json.loads(file.read_text())["panels"] if panel["type"] != "row"]


def shortened(text):
    text = text.replace("${__from:date:seconds}", "(time() - 30)").replace("$__range_s", "60")
    text = text.replace("$model_name", ".*")
    return re.sub(r"\[([25]m|\$__rate_interval)\]", f"[{WINDOW}]", text)


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """The job `fleet` has the five machines, the job `yielding` one whose lock is held, the job
    `pods` one with cgroups, and the job `rome` one that multiplexes by design and cannot tell reads
    from writes. The job `newer` has throttling, FLOP/s and two nodes in each socket, and the
    job `zen` has the defaults of Zen 5."""
    folder = tmp_path_factory.mktemp("monitoring")
    for file in RULES, ALERTS:
        (folder / file.name).write_text(shortened(file.read_text()))
    (folder / "channels.yaml").write_text("collectors: {memory: {granularity: channel}}")
    (folder / "peak.yaml").write_text("collectors: {memory: {peak_bytes_per_second: 204.8e9}}")
    (folder / "arm-peak.yaml").write_text("collectors: {memory: {peak_bytes_per_second: 512e9}}")
    machine = MadeUpMachine(folder / "machine")
    machine.add_memory_channels(2)

    with contextlib.ExitStack() as stack:
        def target(name, *flags):
            return {"targets": [stack.enter_context(Daemon(*flags)).address],
                    "labels": {"instance": name}}

        replays = [target(name, f"--replay={ROOT}/tests/recordings/{name}.rec",
                          *([f"--config.file={folder}/channels.yaml"] if name == "clx" else []))
                   for name in MACHINES]
        fcntl.flock(stack.enter_context(open(folder / "lock", "w")), fcntl.LOCK_SH)
        yielding = target("made-up", *machine.flags, f"--yield.file={folder}/lock")
        pods = target("pods", f"--replay={ROOT}/tests/recordings/icx-cgroups.rec",
                      "--collector.cgroup")
        rome = target("zen2", f"--replay={ROOT}/tests/recordings/zen3-unsplit.rec",
                      f"--platform.file={ROOT}/tests/recordings/zen3-unsplit.yaml",
                      f"--config.file={folder}/peak.yaml")
        (folder / "no-folder").touch()
        newer = target("icx", f"--history.path={folder}/no-folder",
                       f"--replay={ROOT}/tests/recordings/icx-flops.rec",
                       f"--config.file={ROOT}/tests/recordings/icx-flops.yaml")
        zen = target("zen5", f"--replay={ROOT}/tests/recordings/zen5-latency.rec")
        arm = [target(name, f"--replay={ROOT}/tests/recordings/{name}.rec",
                      f"--config.file={folder}/arm-peak.yaml") for name in ("grace", "graviton")]
        server = stack.enter_context(Prometheus(
            folder, {"job_name": "fleet", "static_configs": replays},
            {"job_name": "yielding", "static_configs": [yielding]},
            {"job_name": "pods", "static_configs": [pods]},
            {"job_name": "newer", "static_configs": [newer]},
            {"job_name": "zen", "static_configs": [zen]},
            {"job_name": "arm", "static_configs": arm},
            {"job_name": "rome", "static_configs": [rome]}, interval="2s",
            rule_files=[folder / RULES.name, folder / ALERTS.name]))
        # Until the window is full, a rate is too low.
        server.await_query(f"count(pmu_exporter_build_info offset 16s) == {NODES + 7}", 120)
        yield server


def in_fleet(prometheus, query, job="fleet"):
    return [row for row in prometheus.query(query) if row.labels.get("job", job) == job]


def assert_size(prometheus, rows, size):
    """`size` is a number, or a query that has as many series."""
    if isinstance(size, str):
        size = len(in_fleet(prometheus, size))
        assert size > 0
    assert len(rows) == size, rows
    assert all(math.isfinite(row.value) for row in rows), rows


def test_each_alert_fires_and_stays_quiet():
    cases = sorted((ROOT / "tests/monitoring").glob("*.yaml"))
    subprocess.run([tool("promtool"), "test", "rules", *cases], check=True)
    outcomes = {(check["alertname"], bool(check["exp_alerts"])) for file in cases
                for case in yaml.safe_load(file.read_text())["tests"]
                for check in case.get("alert_rule_test", [])}
    assert outcomes == {(rule["alert"], fires) for rule in rules_of(ALERTS) for fires in (0, 1)}


def test_the_runbook_has_an_entry_for_each_alert():
    entries = re.findall(r"^## (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert [rule["alert"] for rule in rules_of(ALERTS)] == entries
    assert [rule["annotations"]["runbook"] for rule in rules_of(ALERTS)] == [
        f"docs/runbook.md#{entry.lower()}" for entry in entries]


def test_the_dashboards_are_what_their_generator_writes(tmp_path):
    subprocess.run([sys.executable, "-B", DASHBOARDS.parent / "generate.py", tmp_path], check=True)
    assert ({file.name: file.read_text() for file in tmp_path.iterdir()} ==
            {file.name: file.read_text() for file in DASHBOARDS.iterdir()})


def test_the_fleet_dashboard_charts_no_series_of_single_nodes():
    for panel in json.loads((DASHBOARDS / "fleet.json").read_text())["panels"]:
        for target in panel.get("targets", []):
            levels = set(re.findall(r"(\w*):?pmu_", target["expr"]))
            assert levels <= {"job", "job_model"} or target["instant"], target


# test_workload_monitoring.py has the rules for cgroups, and their dashboard.
@pytest.mark.parametrize("name", [rule["record"] for rule in rules_of(RULES)
                                  if not re.search("^cgroup:|estimated|steady", rule["record"])])
def test_a_rule_records_its_series(prometheus, name):
    rows = in_fleet(prometheus, name, "newer" if NEWER.search(name) else "fleet")
    assert_size(prometheus, rows, 1 if name.startswith("job:") and name not in RULE_SIZES
                else RULE_SIZES[name])
    assert all(row.value > 0 or "burst" in name for row in rows), rows


@pytest.mark.parametrize("rule", rules_of(ALERTS), ids=lambda rule: rule["alert"])
def test_an_alert_watches_real_series(prometheus, rule):
    query = shortened(rule["expr"])
    for selector in re.findall(r"[\w:]*pmu_[\w:]+(?:\{.*?\})?", query):
        assert prometheus.query(selector), selector
    for threshold, always in [(r"> [\d.]+", "> -Inf"), (r"< [\d.]+", "< Inf"), ("== 0", ">= 0")]:
        query = re.sub(threshold, always, query)
    # Once its threshold is gone, the alert that takes over from this one would hide every series.
    query = query.replace("unless socket:pmu_memory_utilization:ratio > -Inf", "")
    assert prometheus.query(query)
    assert_size(prometheus, in_fleet(prometheus, query), ALERT_SIZES[rule["alert"]])


@pytest.mark.parametrize("dashboard, panel", panels())
def test_a_panel_shows_series_in_its_unit(prometheus, dashboard, panel):
    assert panel["description"].endswith(".") and panel["datasource"]["uid"] == "${datasource}"
    machine = NOT_ON_ICX.get(panel["title"], "spr" if dashboard == "accelerators" else "icx")
    low, high = RANGES[panel["fieldConfig"]["defaults"]["unit"]]
    for i, target in enumerate(panel["targets"]):
        job = "newer" if NEWER.search(target["expr"]) else "fleet"
        query = shortened(target["expr"]).replace("$job", job).replace("$instance", machine)
        rows = prometheus.query(query)
        named = re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])
        size = PANEL_SIZES[dashboard].get(panel["title"], 2 if "socket" in named else 1)
        assert_size(prometheus, rows, size[i] if isinstance(size, list) else size)
        is_an_intensity = target["legendFormat"].endswith("FLOPs a byte")
        assert all(0.01 <= row.value <= 100 if is_an_intensity else low <= row.value <= high
                   for row in rows), rows
        legends = {tuple(row.labels.get(label) for label in named) for row in rows}
        assert len(legends) == len(rows), "two lines have one legend"


def test_a_panel_that_is_empty_on_zen_names_its_switch_or_says_that_there_is_none(prometheus):
    for panel in json.loads((DASHBOARDS / "node.json").read_text())["panels"]:
        queries = [shortened(target["expr"]).replace("$job", "zen").replace("$instance", "zen5")
                   for target in panel.get("targets", [])]
        if queries and not any(map(prometheus.query, queries)):
            assert panel["title"] != "Memory latency"
            assert re.search("needs .*(collector|hsmp)|no switch",
                             panel["fieldConfig"]["defaults"]["noValue"]), panel["title"]
        if panel["title"] == "Sent to other sockets":
            assert len(prometheus.query(queries[0])) == 2 * 4, "links 4 and 5 are not wired"


def test_what_is_multiplexed_by_design_has_low_coverage_and_no_alert(prometheus):
    (alert,) = [rule for rule in rules_of(ALERTS) if rule["alert"] == "PmuLowCoverage"]
    assert len(prometheus.query('collector:pmu_coverage:ratio{job="rome"} < 0.4')) == 2
    assert in_fleet(prometheus, alert["expr"], "rome") == []


@pytest.mark.parametrize("job, instance, peak", [
    ("rome", "zen2", 204.8e9), ("arm", "graviton", 512e9), ("arm", "grace", 512e9)])
def test_traffic_that_is_unsplit_or_the_cores_alone_has_its_share_of_the_peak(
        prometheus, job, instance, peak):
    queries = {panel["title"]: [target["expr"] for target in panel["targets"]]
               for panel in json.loads((DASHBOARDS / "node.json").read_text())["panels"]
               if panel["type"] != "row"}

    def values(query):
        query = shortened(query).replace("$job", job).replace("$instance", instance)
        return {row.labels["socket"]: row.value for row in prometheus.query(query)}

    parts = [values(query) for query in queries["Memory bandwidth"]]
    traffic = {socket: sum(part.get(socket, 0) for part in parts) for socket in "01"}
    shares = {socket: rate / peak for socket, rate in traffic.items()}
    for query in (queries["Share of the memory peak"][-1],
                  'socket:pmu_memory_utilization:ratio{instance="$instance"}'):
        assert values(query) == pytest.approx(shares, rel=0.1)


@pytest.mark.parametrize("dashboard, offered", [
    ("node", {"job": JOBS, "instance": set(MACHINES)}),
    ("accelerators", {"job": JOBS, "instance": {"spr"}})])
def test_the_variables_offer_the_right_choices(prometheus, dashboard, offered):
    found = {}
    saved = json.loads((DASHBOARDS / f"{dashboard}.json").read_text())
    source, *chosen = saved["templating"]["list"]
    assert source["name"] == source["type"] == "datasource"
    for variable in chosen[:len(offered)]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        found[variable["name"]] = {
            row.labels[label] for row in prometheus.query(series.replace("$job", "fleet"))}
    assert found == offered


def test_the_fleet_can_be_split_by_model(prometheus):
    *_, variable = json.loads((DASHBOARDS / "fleet.json").read_text())["templating"]["list"]
    series = re.fullmatch(r"label_values\((.*), model_name\)", variable["query"])[1]
    assert len(prometheus.query(series.replace("$job", "fleet"))) == NODES
