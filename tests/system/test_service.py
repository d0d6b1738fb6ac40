"""What the daemon says to systemd, and the sockets that it takes from it."""

import os
import re
import signal
import socket
import subprocess
import sys

import pytest
from harness import EXPORTER, ROOT, Daemon, run_exporter, wait_for
from harness.process import PATIENCE, fetch

WATCHED = {"WATCHDOG_USEC": "600000"}
ONLY_THERMAL = ["--collector.disable-defaults", "--collector.thermal"]


class Starting(Daemon):
    """A daemon that need not become ready."""

    def is_ready(self):
        return bool(self.get("/-/healthy"))


class Manager:
    """systemd's end of $NOTIFY_SOCKET."""

    def __init__(self, address):
        self.env = {"NOTIFY_SOCKET": address}
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(address.replace("@", "\0"))

    def next(self):
        self.socket.settimeout(PATIENCE)
        return dict(line.split("=", 1) for line in self.socket.recv(4096).decode().splitlines())

    def await_meal(self):
        wait_for(lambda: "WATCHDOG" in self.next(), "the watchdog to be fed")

    def unread(self):
        self.socket.setblocking(False)
        text = b""
        while True:
            try:
                text += self.socket.recv(4096)
            except BlockingIOError:
                return text.decode()


@pytest.fixture
def manager():
    listening = Manager(f"@pmu-test-{os.getpid()}")
    with listening.socket:
        yield listening


@pytest.fixture
def stuck_sensor(machine):
    """Opening it blocks until someone opens it for writing."""
    machine.set_temperature(40_000)
    sensor = machine.folder / "sys/class/hwmon/hwmon0/temp1_input"
    sensor.unlink()
    os.mkfifo(sensor)
    return sensor


def test_ready_reloading_and_stopping_are_reported_in_order(tmp_path, machine, config):
    manager = Manager(str(tmp_path / "notify"))
    with manager.socket, Daemon(*machine.flags, config(""), env=manager.env) as daemon:
        ready = {"READY": "1", "STATUS": f"Listening on {daemon.address}"}
        assert manager.next() == ready

        for text, remark in [("nonsense: 1", "; a reload failed, so the old settings stay"),
                             ("log: {level: debug}", "")]:
            config(text)
            daemon.process.send_signal(signal.SIGHUP)
            assert manager.next().keys() == {"RELOADING", "MONOTONIC_USEC"}
            assert manager.next() == {**ready, "STATUS": ready["STATUS"] + remark}

        daemon.stop()
        assert manager.next() == {"STOPPING": "1"}


def test_the_watchdog_starves_while_the_only_collector_is_stuck(manager, machine, stuck_sensor):
    with Starting(*machine.flags, *ONLY_THERMAL, env=manager.env | WATCHED) as daemon:
        wait_for(lambda: "watchdog is not fed" in daemon.log(), "the complaint")
        manager.unread()
        daemon.get("/metrics", {"X-Prometheus-Scrape-Timeout-Seconds": "2"})
        assert "WATCHDOG" not in manager.unread()

        with open(stuck_sensor, "r+b", buffering=0):
            manager.await_meal()


def test_one_stuck_collector_does_not_starve_it(counting, manager, machine, stuck_sensor):
    with Starting(*machine.flags, *ONLY_THERMAL, "--collector.software",
                  env=manager.env | WATCHED) as daemon:
        for _ in range(9):
            manager.await_meal()
        assert daemon.scrape().reasons()["thermal"] == "timeout"


def test_a_watchdog_for_another_process_is_not_fed(manager, machine):
    with Daemon(*machine.flags, env=manager.env | WATCHED | {"WATCHDOG_PID": "1"}):
        assert "READY" in manager.next()
    assert manager.unread() == "STOPPING=1"


def test_a_manager_that_has_gone_is_logged_once(tmp_path, machine):
    with Daemon(*machine.flags, env=WATCHED | {"NOTIFY_SOCKET": str(tmp_path / "gone")}) as daemon:
        assert daemon.scrape().value("pmu_exporter_build_info") == 1
    assert daemon.log().count("$NOTIFY_SOCKET: No such file") == 1


def test_it_serves_on_the_passed_sockets_and_no_other(manager, machine):
    with socket.create_server(("127.0.0.1", 0)) as first, \
            socket.create_server(("127.0.0.1", 0)) as second:
        addresses = [f"127.0.0.1:{each.getsockname()[1]}" for each in (first, second)]
        with subprocess.Popen(
                ["sh", "-c", 'LISTEN_PID=$$ LISTEN_FDS=2 exec "$@" 3<&0 4<&1 </dev/null >&2', "sh",
                 EXPORTER, "--web.systemd-socket", "--web.listen-address=127.0.0.1:0",
                 *machine.flags], stdin=first, stdout=second, env=os.environ | manager.env) as run:
            try:
                assert manager.next()["STATUS"] == f"Listening on {' and '.join(addresses)}"
                for address in addresses:
                    assert b"pmu_exporter_build_info" in fetch(f"http://{address}/metrics")
            finally:
                run.terminate()
    assert run.returncode == 0


@pytest.mark.parametrize("variables", [{}, {"LISTEN_FDS": "1", "LISTEN_PID": "1"}])
def test_the_flag_without_a_socket_is_refused(machine, variables):
    run = run_exporter("--web.systemd-socket", *machine.flags, env=os.environ | variables)
    assert run.returncode == 1
    assert "systemd passed no socket" in run.stderr


def unit_values(key):
    return re.findall(rf"^{key}=(.*)", (ROOT / "systemd/pmu-exporter.service").read_text(), re.M)


def test_it_serves_under_the_filter_of_an_old_systemd():
    (error,) = unit_values("SystemCallErrorNumber")
    with Daemon(launcher=[sys.executable, ROOT / "tests/system/old_filter.py", error]) as daemon:
        assert "pmu_cpus" in daemon.scrape().names


def test_the_unit_has_amds_uncore_driver_loaded_before_it_starts():
    assert "modprobe@amd_uncore.service" in set(unit_values("Wants")) & set(unit_values("After"))
