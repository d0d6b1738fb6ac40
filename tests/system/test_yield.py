"""`pmu-exporter yield`, and the lock behind it."""

import fcntl
import subprocess
import sys

import pytest
from harness import EXPORTER, Daemon, Page, run_exporter, wait_for


@pytest.fixture
def lock(tmp_path):
    return tmp_path / "run/yield"


@pytest.fixture
def served(counting, machine, lock):
    machine.add_memory_channels(2)
    with Daemon(*machine.flags, f"--yield.file={lock}") as daemon:
        yield daemon


def await_reason(daemon, reason):
    return wait_for(lambda: (page := daemon.scrape()).reasons()["memory"] == reason and page,
                    reason)


def test_the_command_starts_once_the_counters_are_free(served, lock):
    before = served.scrape().total("pmu_memory_read_bytes_total")
    fetch = ("import http.client as h, sys; c = h.HTTPConnection(sys.argv[1]); "
             "c.request('GET', '/metrics'); print(c.getresponse().read().decode())")
    run = run_exporter("yield", f"--yield.file={lock}", "--", sys.executable, "-c", fetch,
                       served.address)
    assert run.returncode == 0 and run.stderr == ""
    assert Page(run.stdout).reasons()["memory"] == "yielded"
    assert "pmu_memory_read_bytes_total" not in run.stdout
    wait_for(lambda: sum(sample.value for sample in served.scrape().select(
        "pmu_memory_read_bytes_total")) > before, "counting to go on")


def test_the_lock_outlasts_a_restart_and_ends_with_its_holder(served, machine, lock):
    with subprocess.Popen([EXPORTER, "yield", f"--yield.file={lock}", "--", "cat"],
                          stdin=subprocess.PIPE) as holder:
        await_reason(served, "yielded")
        assert served.stop() == 0
        with Daemon(*machine.flags, f"--yield.file={lock}") as restarted:
            assert restarted.scrape().reasons()["memory"] == "yielded"
            holder.kill()
            wait_for(lambda: "pmu_memory_read_bytes_total" in restarted.scrape().names, "counts")


def test_the_command_runs_inside_a_job_that_holds_the_lock_exclusively(served, lock):
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        run = run_exporter("yield", f"--yield.file={lock}", "--", "sh", "-c", "echo $0; exit 7",
                           "--collector.x")
    assert (run.returncode, run.stdout, run.stderr) == (7, "--collector.x\n", "")


def test_a_lock_file_that_is_replaced_is_followed(served, lock):
    lock.unlink()
    wait_for(lock.exists, "a new lock file", 30)
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        await_reason(served, "yielded")


def test_with_no_daemon_the_command_still_runs(lock):
    run = run_exporter("yield", f"--yield.file={lock}", "--", "echo", "ran")
    assert (run.returncode, run.stdout) == (0, "ran\n")
    assert str(lock) in run.stderr


@pytest.mark.parametrize("command, named", [([], "COMMAND"), (["--", "no-such"], "no-such")])
def test_a_missing_command_is_named(lock, command, named):
    run = run_exporter("yield", f"--yield.file={lock}", *command)
    assert run.returncode == 1 and named in run.stderr
