"""The defaults on the real kernel, with or without a PMU and the right to count."""

import gzip
import mmap
import os
from pathlib import Path

import pytest
from harness import Daemon, Page, Prometheus, promtool_complaints, run_exporter, wait_for

PMUS = Path("/sys/bus/event_source/devices")
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


def test_prometheus_scrapes_it(daemon, tmp_path, can_count):
    with Prometheus(tmp_path, Prometheus.job(daemon.port)) as prometheus:
        prometheus.await_query("up == 1")
        assert prometheus.query("pmu_exporter_build_info == 1")
        if can_count:
            prometheus.await_query("sum(rate(pmu_cpu_context_switches_total[1m])) > 0")


def test_promtool_accepts_the_page_plain_and_compressed(daemon):
    plain = daemon.scrape()
    unpacked = Page(gzip.decompress(daemon.get("/metrics", {"Accept-Encoding": "gzip"})).decode())
    assert promtool_complaints(plain.text) == promtool_complaints(unpacked.text) == ""
    assert plain.names <= unpacked.names


def test_collect_chooses_collectors(daemon):
    assert {"software", "core", "memory"} <= daemon.scrape().reasons().keys()
    assert daemon.scrape("core", "power").reasons().keys() == {"core", "power"}


def test_page_faults_that_we_cause_are_counted(counting, daemon):
    pages = 20_000
    before = daemon.scrape().total("pmu_cpu_page_faults_total")
    for _ in range(pages):
        with mmap.mmap(-1, mmap.PAGESIZE) as page:
            page[0] = 1
    wait_for(lambda: daemon.scrape().total("pmu_cpu_page_faults_total") >= before + pages,
             "our page faults")


def test_without_a_pmu_hardware_series_are_absent_and_explained(daemon):
    if any(PMUS.glob("cpu*")) or any(PMUS.glob("armv*")) or any(PMUS.glob("uncore*")):
        pytest.skip("this machine has a PMU")
    page = daemon.scrape()
    assert not page.names & {"pmu_cpu_instructions_total", "pmu_cpu_cycles_total",
                             "pmu_memory_read_bytes_total", "pmu_topdown_slots_total"}
    report = run_exporter("check")
    assert report.returncode == 0
    for collector in "core", "memory":
        assert page.value("pmu_collector_up", collector=collector) == 0
        assert page.reasons()[collector] in ("not_present", "not_supported")
    assert "no 'cpu' counters" in report.stdout


def test_without_permission_it_stays_up_and_says_what_to_grant(can_count):
    if not PARANOID.exists() or int(PARANOID.read_text()) < 1 or (can_count and os.geteuid()):
        pytest.skip("the right to count cannot be given up here")
    launcher = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if can_count else []
    with Daemon(launcher=launcher) as daemon:
        for _ in range(20):
            page = daemon.scrape()
        assert page.reasons()["software"] == "permission_denied"
        assert "pmu_cpu_context_switches_total" not in page.names
        (line,) = [line for line in daemon.log().splitlines() if "collector software" in line]
        assert "CAP_PERFMON" in line or "seccomp" in line


def test_confined_to_one_cpu_it_counts_all_without_leaving_it(counting, config):
    allowed = os.sched_getaffinity(0)
    if len(allowed) < 2:
        pytest.skip("there is only one CPU")
    home = min(allowed)
    by_cpu = config("{count_isolated_cpus: true, collectors: {software: {granularity: cpu}}}")
    with Daemon(by_cpu, launcher=["taskset", "--cpu-list", str(home)]) as daemon:
        def switches(cpu):
            return daemon.scrape().value("pmu_cpu_context_switches_total", cpu=cpu)

        try:
            for cpu in min(allowed), max(allowed):
                os.sched_setaffinity(0, {cpu})  # Our own waiting makes it switch.
                before = switches(cpu)
                wait_for(lambda: switches(cpu) > before, f"a switch on CPU {cpu}")
        finally:
            os.sched_setaffinity(0, allowed)
        assert len(daemon.scrape().select("pmu_cpu_context_switches_total")) == os.cpu_count()
        # A cpuset differs from this affinity only in that it would refuse a move.
        for thread in Path(f"/proc/{daemon.process.pid}/task").iterdir():
            assert os.sched_getaffinity(int(thread.name)) == {home}
