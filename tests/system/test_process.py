"""Flags, logs and signals."""

import json
import re
import signal
import socket
from datetime import datetime

import pytest
from harness import ROOT, Daemon, run_exporter, wait_for

RELOADED_WELL = "pmu_exporter_config_last_reload_successful"


def test_help_names_every_flag():
    run = run_exporter("--help")
    assert run.returncode == 0
    for word in ("--config.file --web.listen-address --web.telemetry-path --web.config.file "
                 "--collector. --no-collector. --collector.disable-defaults "
                 "--path.sysfs --path.procfs --log.level --log.format --version --catalog "
                 "--backend check").split():
        assert word in run.stdout


def test_the_version_is_the_projects_and_the_pages(daemon):
    version = re.search(r"project\(\S+ VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    run = run_exporter("--version")
    assert run.returncode == 0 and version in run.stdout
    assert daemon.scrape().value("pmu_exporter_build_info", version=version) == 1


@pytest.mark.parametrize("flag, named", [
    ("--web.listen-adress=127.0.0.1:0", "--web.listen-adress"),
    ("--collector.memroy", "'memory'"),
    ("--log.level=loud", "loud"),
    ("--web.telemetry-path=metrics", "must start with /"),
    ("--config.file=/no/such/file", "/no/such/file"),
    ("--web.config.file=/no/such/file", "/no/such/file"),
    ("--path.sysfs=/no/such/folder", "/no/such/folder"),
])
def test_a_bad_flag_is_named(flag, named):
    run = run_exporter("--web.listen-address=127.0.0.1:0", flag)
    assert run.returncode == 1
    assert named in run.stderr


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        run = run_exporter(f"--web.listen-address={address}")
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert address in line and "in use" in line and "--web.listen-address" in line


def test_flags_choose_collectors_and_override_the_file(config):
    flag = config("collectors: {core: {enabled: true}, power: {enabled: false}}")
    with Daemon(flag, "--collector.disable-defaults", "--collector.power",
                "--no-collector.core") as daemon:
        assert daemon.scrape().reasons().keys() == {"power"}


def test_every_json_log_line_is_an_object_whatever_the_file_holds(config):
    with Daemon(config(""), "--log.format=json", "--log.level=debug") as daemon:
        config(rb'"a\"b\\c\td": 1')
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: daemon.scrape().value(RELOADED_WELL) == 0, "the reload")
    entries = [json.loads(line) for line in daemon.log().splitlines()]
    assert all(datetime.fromisoformat(entry["time"]) for entry in entries)
    assert any(daemon.address in entry["msg"] for entry in entries)
    assert any(entry["level"] == "error" and 'a"b\\c' in entry["msg"] for entry in entries)


def test_a_failure_to_start_is_json_too(config):
    run = run_exporter("--web.listen-address=127.0.0.1:0", "--log.format=json", config("x: 1"))
    assert run.returncode == 1
    assert "config.yaml:1" in json.loads(run.stderr)["msg"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly_while_a_client_is_connected(daemon, stop):
    with daemon.connect() as client:
        client.sendall(b"GET /metrics HTTP/1.1\r\n")
        daemon.scrape()
        daemon.process.send_signal(stop)
        assert daemon.process.wait(60) == 0


def test_sighup_applies_a_file_and_a_broken_one_changes_nothing(config, machine, can_count):
    machine.set_temperature(40_000)
    with Daemon(*machine.flags, config("collectors: {thermal: {enabled: false}}")) as daemon:
        def reload(text, done):
            config(text)
            daemon.process.send_signal(signal.SIGHUP)
            return wait_for(lambda: done(page := daemon.scrape()) and page, "the reload")

        if can_count:  # Enough that a total which began again would stand out.
            wait_for(lambda: daemon.scrape().value("pmu_collector_enabled_seconds_total",
                                                   collector="software") > 1, "some counts")
        pages = [daemon.scrape()]
        assert "pmu_package_temperature_celsius" not in pages[0].names
        pages.append(reload("", lambda page: "pmu_package_temperature_celsius" in page.names))
        pages.append(reload("collectors: {thermal: [", lambda page: not page.value(RELOADED_WELL)))
        assert pages[-1].value("pmu_package_temperature_celsius") == 40
        pages.append(reload("# Mended.", lambda page: page.value(RELOADED_WELL)))
    if can_count:
        totals = [page.total("pmu_cpu_context_switches_total") for page in pages]
        assert 0 < totals[0] and totals == sorted(totals)
