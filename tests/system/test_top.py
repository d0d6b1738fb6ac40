"""`top` in a real terminal, which tmux provides, and through a pipe."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import pytest

from harness import EXPORTER, ROOT, Daemon, free_port, run_exporter, wait_for

RECORDINGS = ROOT / "tests/recordings"


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder, columns):
        self.socket = folder / "tmux"
        self.tmux("new-session", "-d", "-x", columns, "-y", 24, "sh")

    def tmux(self, *arguments):
        return subprocess.check_output(
            ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, arguments)], text=True,
            env={**os.environ, "LC_ALL": "C.UTF-8"})

    def type(self, *keys):
        self.tmux("send-keys", *keys)

    def top(self, *arguments, before=""):
        self.type(f"{before} {shlex.join(map(str, [EXPORTER, 'top', *arguments]))}", "Enter")

    def shows(self, pattern, *flags):
        return wait_for(lambda: re.search(pattern, self.tmux("capture-pane", "-p", *flags)),
                        f"the terminal to show {pattern}")


@pytest.fixture
def terminal(request, tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    opened = Terminal(tmp_path, getattr(request, "param", 80))
    yield opened
    opened.tmux("kill-server")


def replay(machine):
    return f"--replay={RECORDINGS / machine}.rec"


@pytest.mark.parametrize("machine, terminal", [("icx", 80), ("zen4", 200), ("grace", 80),
                                               ("graviton", 200)], indirect=["terminal"])
def test_each_view_of_a_replay_is_one_key_away(machine, terminal):
    terminal.top(replay(machine))
    terminal.shows(r"Machine +\d\.\d\d +\d\.\d\d GHz[\s\S]*Machine +[\d.]+ GB/s.*█")
    for key, text in ("2", r"\d+% .*Socket 0, CPU 1"), ("3", "Memory channel"), \
            ("4", "PCIe device"), ("5", "Accelerator"), ("6", "memory: ok"), ("Tab", "Workload\n"):
        terminal.type(key)
        terminal.shows(text)


def test_it_follows_the_size_and_the_workloads_can_be_sorted(terminal):
    terminal.top(replay("icx-cgroups"), "--collector.cgroup")
    terminal.shows(r"v CPUs.*Workload\n +\d\.\d\d")
    terminal.type("s")
    terminal.shows("v IPC")
    terminal.tmux("resize-window", "-x", 200, "-y", 50)
    terminal.shows(r"Latency +Read +Written +Links")


@pytest.mark.parametrize("ending", ["q", "C-c", signal.SIGTERM, signal.SIGQUIT, "C-z"])
def test_the_terminal_is_given_back(ending, terminal, tmp_path):
    settings = "(stty -g; grep flags /proc/self/fdinfo/0)"
    terminal.type(f"{settings} >{tmp_path}/before", "Enter")
    terminal.top(replay("icx"), before=f"sh -c 'echo $$ >{tmp_path}/pid; exec \"$@\"' sh")
    terminal.shows("Machine")
    pid = int((tmp_path / "pid").read_text())
    terminal.type(ending) if isinstance(ending, str) else os.kill(pid, ending)
    wait_for(lambda: terminal.tmux("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n",
             "the shell's own screen and cursor")
    terminal.type(f"{settings} | cmp - {tmp_path}/before && echo sa''me", "Enter")
    terminal.shows("same\n")
    if ending == "C-z":
        terminal.type("fg", "Enter")
        terminal.shows(r"Machine +\d\.\d\d")
        terminal.type("q")


@pytest.mark.parametrize("before, has_colour", [("NO_COLOR=", True), ("NO_COLOR=1", False)])
def test_no_color_is_honoured(before, has_colour, terminal):
    terminal.top(replay("icx"), before=before)
    screen = terminal.shows(r"[\s\S]*GB/s[\s\S]*", "-e")[0]
    assert bool(re.search(r"\x1b\[3[1-6]m", screen)) == has_colour


@pytest.mark.parametrize("terminal", [80, 200], indirect=True)
def test_a_daemons_figures_agree_with_its_metrics_and_go_with_it(terminal):
    with Daemon(replay("icx")) as daemon:
        first, start = daemon.scrape(), time.monotonic()
        terminal.top(f"127.0.0.1:{daemon.port}")
        ipc, watts, gigabytes = map(float, terminal.shows(
            r"Socket 1 +([\d.]+) .*? ([\d.]+) W[\s\S]*Socket 1 +([\d.]+) GB/s.*████").groups())
        last, seconds = daemon.scrape(), time.monotonic() - start

        def rate(metric, **labels):
            return (last.total(metric, socket=1, **labels)
                    - first.total(metric, socket=1, **labels)) / seconds

        # The two windows differ, and energy is read only once a second.
        assert ipc == pytest.approx(
            rate("pmu_cpu_instructions_total") / rate("pmu_cpu_cycles_total"), abs=0.02)
        assert gigabytes * 1e9 == pytest.approx(
            rate("pmu_memory_read_bytes_total", technology="ddr")
            + rate("pmu_memory_written_bytes_total", technology="ddr"), rel=0.1)
        assert watts == pytest.approx(rate("pmu_energy_joules_total", domain="package"), rel=0.3)
    assert "GB/s" not in terminal.shows(r"[\s\S]*No figures[\s\S]*")[0]


def test_a_pipe_gets_one_plain_screen():
    printed = run_exporter("top", replay("zen3"), env={**os.environ, "COLUMNS": "80"})
    assert printed.returncode == 0 and "\x1b" not in printed.stdout
    assert re.search(r"Machine +~[\d.]+ GB/s", printed.stdout)
    assert "Retire, BadSpec, Front, Back, " in printed.stdout
    assert max(map(len, printed.stdout.splitlines())) <= 80


def test_a_daemon_that_is_not_there_is_an_error():
    printed = run_exporter("top", f"127.0.0.1:{free_port()}")
    assert (printed.returncode, printed.stdout) == (1, "")
    assert "Connection refused" in printed.stderr
