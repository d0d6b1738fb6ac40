"""The page at / does not mislead when something is wrong."""

import contextlib
import http.server
import re
import signal
import threading
import time

import pytest

from fleet.tab import number_in
from harness import ROOT, Daemon
from system.made_up_machine import MadeUpMachine

RECORDINGS = ROOT / "tests/recordings"
ICX = f"--replay={RECORDINGS}/icx.rec"
GREEN = """return [...document.querySelectorAll("#collectors td:nth-child(2)")].filter((cell) => {
  const [red, green] = getComputedStyle(cell).color.match(/\\d+/g);
  return green > 2 * red;
}).length"""


@contextlib.contextmanager
def repeating(job, every):
    stop = threading.Event()

    def run():
        while not stop.wait(every):
            job()

    (thread := threading.Thread(target=run)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def test_a_daemon_that_hangs_or_stops_leaves_only_last_known_figures(tab):
    with Daemon(ICX) as daemon:
        tab.open(daemon.address)
        tab.await_figure("socket 0", "memory", "GB/s")
        assert tab.run(GREEN) > 5
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            tab.await_text("#fault", r"not answering.*last known, from \d\d:\d\d:\d\d")
            assert "Stale" in tab.text("#window")
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        tab.await_text("#window", "Now")
        assert tab.text("#fault") == ""
    tab.await_text("#fault", "does not answer")
    assert re.search(r"core\s+ok \(last known\)", tab.text("#collectors"))
    assert tab.run(GREEN) == 0
    tab.check_looks("stale")


def test_what_zen4_lacks_leads_to_its_cause_and_fix(tab):
    with Daemon(f"--replay={RECORDINGS}/zen4.rec") as daemon:
        tab.open(daemon.address)
        assert re.search("(?s)topdown.*counters.*--collector.topdown",
                         tab.cause_of("socket 0", "retiring"))
        assert re.search("(?s)Memory power.*power.*energy-ram",
                         tab.cause_of("socket 0", "dramWatts"))
        tab.await_text("[data-place='socket 0'] dd", r"\d\s+core")
        assert {place for place, _ in tab.figures() if place.startswith("link 0")} == {
            f"link 0 {wired}" for wired in range(4)}


def test_an_isolated_first_cpu_is_given_as_the_cause(tab, tmp_path):
    machine = MadeUpMachine(tmp_path)
    machine.add_memory_channels(1)
    machine.write("sys/devices/system/cpu/isolated", machine.cpus[-1])
    with Daemon(*machine.flags) as daemon:
        tab.open(daemon.address)
        assert re.search("(?s)isolated CPU.*count_isolated_cpus",
                         tab.cause_of("socket 1", "memory"))


@pytest.mark.parametrize("history", ["true", "false"])
def test_energy_that_fails_or_never_counts_leaves_the_other_socket_steady(tab, tmp_path, history):
    machine = MadeUpMachine(tmp_path)
    zones = tmp_path / "sys/class/powercap"
    for zone, name in ("0", "package-0"), ("0:0", "dram"), ("1", "package-1"):
        for file, text in ("name", name), ("energy_uj", 0), ("max_energy_range_uj", 2 ** 38):
            machine.write(f"sys/class/powercap/intel-rapl:{zone}/{file}", text)
    (tmp_path / "config.yaml").write_text(f"history: {{enabled: {history}}}")
    started = time.monotonic()

    def use_energy():
        with open(zones / "intel-rapl:0/energy_uj", "r+") as counter:
            counter.write(f"{int((time.monotonic() - started) * 121e6):015}\n")

    with (repeating(use_energy, 0.005),
          Daemon(*machine.flags, f"--config.file={tmp_path}/config.yaml") as daemon,
          repeating(daemon.scrape, 0.7)):
        machine.write("sys/class/powercap/intel-rapl:1/energy_uj", "broken")
        tab.open(daemon.address)
        tab.await_text("#window", r"last (8|9|\d\d) s")
        for _ in range(4):
            watts, _ = number_in(tab.figures()["socket 0", "packageWatts"])
            assert watts == pytest.approx(121, rel=0.02)
            time.sleep(2)
        assert "broken" in tab.cause_of("socket 1", "packageWatts")
        assert "never moved" in tab.cause_of("socket 0", "dramWatts")


def test_low_coverage_and_a_failed_reload_are_shown(tab, tmp_path):
    (config := tmp_path / "config.yaml").write_text("")
    with Daemon(f"--replay={RECORDINGS}/zen3.rec", f"--config.file={config}") as daemon:
        tab.open(daemon.address)
        tab.await_figure("socket 0", "memory", "^≈ ")
        assert re.search(r"memory, 1\d% coverage", tab.text("[data-place='socket 0']"))
        assert "estimates" in tab.text("#collectors")
        config.write_text("colectors: {}")
        daemon.process.send_signal(signal.SIGHUP)
        tab.await_text("#notices", "reload failed")


@pytest.mark.parametrize("machine, source, place, figure", [
    ("icx", "uncore_upi_1 ", "link 0 1", "sent"), ("spr", "dsa0 ", "accelerator dsa0", "input")])
def test_a_link_or_a_device_that_fails_keeps_its_place(tab, tmp_path, machine, source, place,
                                                       figure):
    whole = (RECORDINGS / f"{machine}.rec").read_text()
    broken = re.sub(rf'(?m)^(source "{source}.*\n)(read .*\n)+',
                    r'\1error read_failed "it has failed" "mend it"\n', whole)
    (tmp_path / "broken.rec").write_text(broken)
    with Daemon(f"--replay={tmp_path}/broken.rec") as daemon:
        tab.open(daemon.address)
        assert re.search("(?s)it has failed.*mend it", tab.cause_of(place, figure))


def test_the_busiest_accelerator_comes_first_and_its_engine_is_named(tab):
    with Daemon(f"--replay={RECORDINGS}/spr.rec") as daemon:
        tab.open(daemon.address)
        tab.await_text("#devices > :first-child", r"Busiest engine, \w+ \d+%")
        busy = [number_in(text)[0] for (place, name), text in tab.figures().items()
                if name == "busy" and place.startswith("accelerator")]
    assert len(busy) == 4 and busy == sorted(busy, reverse=True)


def test_it_recovers_from_a_restart_and_names_what_stands_in_its_way(tab):
    with Daemon(ICX) as first:
        tab.open(first.address)
        tab.await_figure("socket 0", "memory", "GB/s")
    answer = []

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, *header = answer[-1]
            self.send_response(status)
            self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"<html>Sign in")

    answer.append((401, "Content-Type", "text/plain"))
    with http.server.ThreadingHTTPServer(("127.0.0.1", first.port), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        try:
            for reply, cause in [((200, "Content-Type", "text/html"), "sign-in page"),
                                 (answer[0], "user name and password"),
                                 ((302, "Location", "/sign-in"), "sign-in page")]:
                answer.append(reply)
                tab.await_text("#fault", cause)
        finally:
            proxy.shutdown()
    with Daemon(ICX, f"--web.listen-address={first.address}", "--web.telemetry-path=/other"):
        tab.await_text("#window", "Now")
        assert tab.run("return metrics.href").endswith("/other")


def test_a_selection_the_focus_and_the_scroll_position_are_kept(tab):
    place = ("return [getSelection().toString(), document.activeElement.textContent, "
             "Math.round(sockets.lastChild.getBoundingClientRect().top)]")
    with Daemon(f"--replay={RECORDINGS}/zen4.rec") as daemon:
        tab.open(daemon.address)
        tab.look(340, "light", 600)
        tab.await_text("#window", "last [4-9] s")
        tab.run("document.querySelector('#collectors a').focus();"
                "getSelection().selectAllChildren("
                "document.querySelector('#lacks td:nth-child(3)'));"
                "scrollTo(0, 1500)")
        before = tab.run(place)
        assert all(before)
        tab.await_text("#window", r"last \d\d s")
        assert tab.run(place) == before
    tab.await_text("#fault", "does not answer")
    assert tab.run(place) == before
