"""Streams that are closed, full or stalled, files that block, and signals at bad moments."""

import contextlib
import fcntl
import json
import os
import resource
import signal
import ssl
import subprocess
import urllib.error
from pathlib import Path

import pytest

from harness import EXPORTER, ROOT, Daemon, Page, free_port, run_exporter, wait_for
from harness.process import PATIENCE, fetch
from system.test_http_edge import TLS, certify

REPLAY = f"--replay={ROOT}/tests/recordings/icx.rec"
RELOADED_WELL = "pmu_exporter_config_last_reload_successful"
LOST_LINES = "pmu_exporter_log_lines_lost_total"
PRINTING_COMMANDS = [["--help"], ["check"], ["events"], ["stat", "--count=1", "--interval=10ms"]]


@contextlib.contextmanager
def started(*arguments, **options):
    with subprocess.Popen([EXPORTER, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def stalled_pipe():
    """The writing end of a pipe that is full, and that nobody reads."""
    reader, writer = os.pipe()
    try:
        os.write(writer, b"x" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
        yield writer
    finally:
        os.close(reader)
        os.close(writer)


def status_of(port, path):
    try:
        fetch(f"http://127.0.0.1:{port}{path}")
    except urllib.error.HTTPError as refusal:
        return refusal.code
    except OSError:
        return None
    return 200


def page_at(port):
    wait_for(lambda: status_of(port, "/-/ready") == 200, "the daemon")
    return Page(fetch(f"http://127.0.0.1:{port}/metrics").decode())


def blocks_sigterm(process):
    """The kernel shows a signal as unblocked while the process waits for it."""
    if "sigtimedwait" in Path(f"/proc/{process.pid}/wchan").read_text():
        return True
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigBlk:")[1].split()[0], 16) >> (signal.SIGTERM - 1) & 1


def test_a_stalled_log_reader_stops_neither_scrapes_nor_sigterm():
    port = free_port()
    with stalled_pipe() as log, \
            started(REPLAY, f"--web.listen-address=127.0.0.1:{port}", stderr=log) as daemon:
        assert page_at(port).reasons()["core"] == "ok"
        daemon.terminate()
        assert daemon.wait(PATIENCE) == 0


@pytest.mark.parametrize("redirection", ["2>/dev/full", "<&- >&- 2>&-"])
def test_log_lines_that_cannot_be_written_are_counted(redirection):
    with Daemon(REPLAY, launcher=["sh", "-c", f'exec "$@" {redirection}', "sh"]) as daemon:
        wait_for(lambda: daemon.scrape().value(LOST_LINES) > 0, "a lost line")
        assert os.readlink(f"/proc/{daemon.process.pid}/fd/2") in ("/dev/full", "/dev/null")


def test_a_log_that_is_read_loses_no_line():
    with Daemon(REPLAY) as daemon:
        assert daemon.scrape().value(LOST_LINES) == 0
    assert daemon.log().endswith("stopping\n")


@pytest.mark.parametrize("command", PRINTING_COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize("redirection, cause", [(">/dev/full", "No space"), (">&-", "Bad file")])
def test_output_that_cannot_be_written_is_a_failure(command, redirection, cause):
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh"]
    done = subprocess.run([*shell, EXPORTER, *command, REPLAY],
                          capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1 and cause in done.stderr


@pytest.mark.parametrize("command", PRINTING_COMMANDS, ids=lambda command: command[0])
def test_a_reader_that_has_left_gets_no_complaint(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = subprocess.run([EXPORTER, *command, REPLAY], stdout=pipe, stderr=subprocess.PIPE,
                              text=True, timeout=PATIENCE)
    assert done.returncode == -signal.SIGPIPE and "error" not in done.stderr


def test_sigterm_ends_stat_although_its_reader_has_stalled():
    with stalled_pipe() as output, started("stat", REPLAY, stdout=output) as stat:
        wait_for(lambda: blocks_sigterm(stat), "stat to count")
        stat.terminate()
        assert stat.wait(PATIENCE) == 1


@pytest.mark.parametrize("command", [["record", "--duration=1"],
                                     ["stat", "--count=1", "--interval=10ms", "-o"]],
                         ids=lambda command: command[0])
def test_a_write_that_fails_keeps_the_old_file(tmp_path, command):
    (tmp_path / "old").write_text("precious\n")
    done = run_exporter(*command, tmp_path / "old", REPLAY,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert done.returncode == 1 and "too large" in done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "precious\n"}


def test_a_file_is_replaced_behind_its_link_and_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to("real")
    run_exporter("record", "--duration=1", link, REPLAY, check=True)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert real.read_text().endswith("\nend\n")


def test_whoever_follows_an_older_file_sees_every_interval(tmp_path):
    (tmp_path / "old").write_text("old\n" * 100_000)
    with (tmp_path / "old").open() as follower:
        run_exporter("stat", "--count=2", "--interval=10ms", "--format=csv", "-o", tmp_path / "old",
                     REPLAY, check=True)
        assert len({line.split(",")[0] for line in follower.readlines()[1:]}) == 2


def test_a_wrapped_command_outlives_a_reader_that_leaves(tmp_path):
    os.mkfifo(tmp_path / "go")
    script = "exec >/dev/null 2>&1; timeout 60 cat go; touch done"
    with started("stat", "--interval=10ms", REPLAY, "--", "sh", "-c", script, cwd=tmp_path,
                 stdout=subprocess.PIPE) as stat:
        stat.stdout.close()
        assert stat.wait(PATIENCE) == -signal.SIGPIPE
    (tmp_path / "go").write_text("")
    wait_for((tmp_path / "done").exists, "the command to finish")


@pytest.mark.parametrize("ending, status", [(signal.SIGTERM, 0), (signal.SIGUSR1, 138)])
def test_only_a_request_to_stop_is_a_success(ending, status):
    with started("stat", REPLAY, stdout=subprocess.DEVNULL) as stat:
        wait_for(lambda: blocks_sigterm(stat), "stat to count")
        stat.send_signal(ending)
        assert stat.wait(PATIENCE) == status


def test_the_thread_of_a_removed_set_touches_no_freed_memory(config):
    spoils_freed_memory = {"GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{setting}" for setting in ("tcache_count=0", "mxfast=0", "perturb=165"))}
    with Daemon(REPLAY, config(""), env=spoils_freed_memory) as daemon:
        for has_set in [True, False] * 3:
            config("sets: {mine: {events: [instructions]}}" if has_set else "")
            daemon.process.send_signal(signal.SIGHUP)
            wait_for(lambda: ("mine" in daemon.scrape().reasons()) == has_set, "the reload")


def test_an_interrupted_recording_leaves_no_file(tmp_path):
    with started("record", tmp_path / "new", "--duration=1m30s", REPLAY) as record:
        wait_for(lambda: blocks_sigterm(record), "the recording to begin")
        record.terminate()
        assert record.wait(PATIENCE) == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", [["record", "unused", "--duration=nan"],
                                       ["record", "unused", "--duration=5m1s"],
                                       ["stat", "--interval=inf"], ["stat", "--count=1.5"]])
def test_a_number_out_of_range_is_refused_by_its_flag(tmp_path, arguments):
    done = run_exporter(*arguments, REPLAY, cwd=tmp_path)
    assert done.returncode == 1 and arguments[-1].split("=")[0] in done.stderr


@pytest.mark.parametrize("settings, cause", [
    ({"collectors": {"cgroup": {"max_cgroups": 0.5}}}, "whole number"),
    ({"sets": {"all": {"events": ["cycles"] * 10_001}}}, "limit of 10000")], ids=["part", "many"])
def test_a_number_out_of_range_is_refused_in_the_file(config, settings, cause):
    done = run_exporter("check", config(json.dumps(settings)), REPLAY)
    assert done.returncode == 1 and cause in done.stderr


def test_health_is_answered_and_signals_are_heard_while_the_first_plan_waits(tmp_path):
    os.mkfifo(tmp_path / "platform.yaml")
    port = free_port()
    with started(REPLAY, f"--web.listen-address=127.0.0.1:{port}",
                 f"--platform.file={tmp_path}/platform.yaml") as daemon:
        wait_for(lambda: status_of(port, "/-/healthy") == 200, "the port")
        daemon.send_signal(signal.SIGHUP)
        assert status_of(port, "/-/ready") == 503
        daemon.terminate()
        assert daemon.wait(PATIENCE) == 0


def test_sighup_before_the_configuration_is_read_is_a_reload(tmp_path):
    file = tmp_path / "config.yaml"
    os.mkfifo(file)
    port = free_port()
    with started(REPLAY, f"--web.listen-address=127.0.0.1:{port}",
                 f"--config.file={file}") as daemon:
        with file.open("w") as first:
            daemon.send_signal(signal.SIGHUP)
            file.unlink()
            file.write_text("collectors: {memory: false}")
            first.write("{}")
        wait_for(lambda: "memory" not in page_at(port).reasons(), "the reload")


def test_a_file_that_blocks_fails_one_reload_and_not_the_next(config, tmp_path):
    with Daemon(REPLAY, config("")) as daemon:
        (tmp_path / "config.yaml").unlink()
        os.mkfifo(tmp_path / "config.yaml")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: not daemon.scrape().value(RELOADED_WELL), "the reload to be given up")
        wait_for(lambda: "FIFO" in daemon.log(), "the cause")
        (tmp_path / "config.yaml").unlink()
        config("collectors: {memory: false}")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "memory" not in daemon.scrape().reasons(), "the next reload")


def test_a_faulty_web_configuration_holds_back_the_collectors_and_the_log(config, tmp_path):
    web = tmp_path / "web.yml"
    web.write_text("{}")
    with Daemon(REPLAY, config(""), f"--web.config.file={web}") as daemon:
        daemon.scrape()
        config("{collectors: {memory: false}, log: {format: json}}")
        web.write_text("nonsense: 1")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "error: reload failed" in daemon.log(), "a failure in the old format")
        assert "memory" in daemon.scrape().reasons()


def test_beside_a_faulty_configuration_only_the_certificate_is_renewed(config, tmp_path):
    web = tmp_path / "web.yml"
    web.write_text(TLS)
    certify(tmp_path, "server")
    with Daemon(REPLAY, config(""), f"--web.config.file={web}") as daemon:
        certify(tmp_path, "server")
        web.write_text(TLS + "  client_auth_type: RequireAnyClientCert\n")
        config("nonsense: 1")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "reload failed" in daemon.log(), "the reload")
        trust = ssl.create_default_context(cafile=tmp_path / "server.crt")
        assert fetch(f"https://{daemon.address}/-/healthy", tls=trust).startswith(b"Healthy")
