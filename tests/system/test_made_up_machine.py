"""Real descriptors and known numbers, from a sysfs that the test writes."""

import os
import re
import subprocess

import pytest
from harness import EXPORTER, Daemon, Prometheus, promtool_complaints, run_exporter, wait_for
from system.made_up_machine import COUNTS_PER_SECOND

CHANNEL_BYTES_PER_SECOND = 64 * COUNTS_PER_SECOND


def counted_for(daemon, seconds):
    """A page, and the time that its memory totals cover."""
    def probe():
        page = daemon.scrape()
        counted = page.value("pmu_collector_enabled_seconds_total", collector="memory")
        return counted >= seconds and (page, counted)
    return wait_for(probe, f"{seconds} s of counting")


def test_with_no_pmu_nothing_reads_zero_and_check_says_why(machine):
    with Daemon(*machine.flags) as daemon:
        page = daemon.scrape()
    measured = {name for name in page.names if name.startswith("pmu_") and not name.startswith(
        ("pmu_collector_", "pmu_exporter_", "pmu_cpus", "pmu_processor_info"))}
    assert measured <= {"pmu_cpu_context_switches_total", "pmu_cpu_migrations_total",
                        "pmu_cpu_page_faults_total"}
    for collector in "core", "memory", "power", "thermal":
        assert page.reasons()[collector] == "not_present"
        assert page.value("pmu_collector_up", collector=collector) == 0
    report = run_exporter("check", *machine.flags)
    assert report.returncode == 0
    assert "no 'cpu' counters" in report.stdout
    assert "modprobe intel_uncore" in report.stdout


@pytest.mark.parametrize("channels", [3, 400])
def test_each_socket_adds_up_its_channels(counting, machine, channels):
    machine.add_memory_channels(channels)
    with Daemon(*machine.flags, launcher=["prlimit", "--nofile=512:"]) as daemon:
        first, start = counted_for(daemon, 0.1)
        last, end = counted_for(daemon, start + 2)
    assert last.value("process_open_fds") > 2 * channels * len(machine.sockets)
    expected = channels * CHANNEL_BYTES_PER_SECOND * (end - start)
    for name in "pmu_memory_read_bytes_total", "pmu_memory_written_bytes_total":
        grown = [last.value(name, socket=socket, numa_node=socket, technology="ddr") -
                 first.value(name, socket=socket) for socket in machine.sockets]
        assert sum(grown) == pytest.approx(len(grown) * expected, rel=0.02)
        # The time is the mean of both sockets, which a loaded machine reads at different moments.
        assert grown == pytest.approx([expected] * len(grown), rel=0.3)


def test_too_few_descriptors_cost_one_collector_and_no_scrape(machine):
    machine.add_memory_channels(400)
    machine.set_temperature(40_000)
    with Daemon(*machine.flags, launcher=["prlimit", "--nofile=512"]) as daemon:
        page = daemon.scrape()
        assert "512 are allowed" in daemon.log()
    assert page.reasons()["memory"] == "fd_limit"
    assert "pmu_memory_read_bytes_total" not in page.names
    assert page.value("pmu_package_temperature_celsius") == 40


@pytest.fixture
def decimal_comma(tmp_path):
    """An environment with a German locale, compiled for this test alone."""
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"],
                   check=True)
    env = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=os.environ | env) == b",\n"
    return env


def test_a_decimal_comma_changes_no_number(machine, config, decimal_comma, can_count):
    machine.add_memory_channels(1)
    machine.set_temperature(54_500)
    flag = config("collectors: {memory: {peak_bytes_per_second: 204.8e9, interval: 0.25s}}")
    with Daemon(*machine.flags, flag, env=decimal_comma) as daemon:
        page, seconds = counted_for(daemon, 2) if can_count else (daemon.scrape(), None)
    assert promtool_complaints(page.text) == ""
    assert page.value("pmu_package_temperature_celsius") == 54.5
    assert page.value("pmu_memory_peak_bytes_per_second", socket=0) == 204.8e9
    if can_count:
        assert page.value("pmu_memory_read_bytes_total", socket=0) == pytest.approx(
            CHANNEL_BYTES_PER_SECOND * seconds, rel=0.1)
        assert page.value("pmu_memory_utilization_ratio_bucket", socket=0, le="0.05") == 0


def test_prometheus_takes_a_name_that_is_not_utf8(machine, tmp_path):
    machine.name_processor(b'Caf\xe9 "fast" \\ \xc3\xa9')
    with Daemon(*machine.flags) as daemon:
        assert promtool_complaints(daemon.scrape().text) == ""
        with Prometheus(tmp_path, Prometheus.job(daemon.port)) as prometheus:
            (processor,) = prometheus.await_query("pmu_processor_info")
        daemon.get("/").decode("utf-8")
        daemon.log()
    assert processor.labels["model_name"] == 'Caf\ufffdE9 "fast" \\ \xe9'
    assert 'Caf\ufffd "fast"' in run_exporter("check", *machine.flags).stdout


@pytest.mark.parametrize("setting", ["Y", "N"])
def test_guests_are_excluded_only_under_a_mediated_pmu(counting, machine, setting, tmp_path):
    machine.add_core_pmu()
    machine.write("sys/module/kvm_intel/parameters/enable_mediated_pmu", setting)
    trace = tmp_path / "trace"
    report = subprocess.run(["strace", "-fv", "-e", "perf_event_open", "-o", trace, EXPORTER,
                             "check",
                             *machine.flags, "--collector.disable-defaults", "--collector.core"],
                            capture_output=True, text=True, check=True,
                            env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}).stdout
    assert set(re.findall(r"exclude_guest=(\d)", trace.read_text())) == {str(int(setting == "Y"))}
    assert "pmu_cpu_instructions_total (" in report
    assert ("guests are left out" in report) == (setting == "Y")
