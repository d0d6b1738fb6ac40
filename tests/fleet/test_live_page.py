"""The page at / while all is well, in Chromium."""

import re
import signal
import time

import pytest
from selenium.webdriver import ActionChains

from fleet.tab import number_in
from harness import ROOT, Daemon, Page, wait_for
from system.made_up_machine import MadeUpMachine


def replay(machine, *flags):
    return Daemon(f"--replay={ROOT}/tests/recordings/{machine}.rec", *flags)


def timed_scrape(daemon):
    """A page, and a time within 0.1 s of its readings."""
    def attempt():
        asked = time.monotonic()
        text = daemon.get("/metrics")
        return time.monotonic() - asked < 0.1 and (asked, text)
    asked, text = wait_for(attempt, "a quick scrape")
    return asked, Page(text.decode())


def figures_of_replay(daemon, before):
    """What the page should show, by this test's own clock and arithmetic."""
    (started, first), (ended, last) = before, timed_scrape(daemon)

    def rate(name, **labels):
        name = f"pmu_{name}_total"
        if not last.select(name, **labels):
            return float("nan")
        return (last.total(name, **labels) - first.total(name, **labels)) / (ended - started)

    figures = {}
    for socket in "01":
        def here(name, **labels):
            return rate(name, socket=socket, **labels)

        read, written = (here(f"memory_{way}_bytes", technology="ddr")
                         for way in ("read", "written"))
        peak = last.value("pmu_memory_peak_bytes_per_second", socket=socket)
        shown = {
            "memory": read + written, "read": read, "written": written, "peak": peak,
            "share": (read + written) / peak, "ipc": here("cpu_instructions") / here("cpu_cycles"),
            "clock": here("cpu_cycles") / here("cpu_reference_cycles") * here("cpu_tsc_cycles") / 4,
            "latency": here("llc_read_miss_wait_seconds") / here("llc_read_misses"),
            "packageWatts": here("energy_joules", domain="package"),
            "dramWatts": here("energy_joules", domain="dram"),
            "celsius": last.value("pmu_package_temperature_celsius", socket=socket),
            **{f"pmem-{way}": here(f"memory_{way}_bytes", technology="pmem")
               for way in ("read", "written")}}
        shown |= {"ioRead": here("io_read_bytes"), "ioWritten": here("io_written_bytes")}
        for cause in "power", "thermal", "prochot":
            shown[f"throttled-{cause}"] = here("package_throttled_seconds", cause=cause)
        for category in "retiring", "bad_speculation", "frontend_bound", "backend_bound":
            shown[category] = here("topdown_slots", category=category) / here("topdown_slots")
        figures |= {(f"socket {socket}", name): value for name, value in shown.items()}
        for link in range(8):
            place = f"link {socket} {link}"
            if sent := here("interconnect_transmit_bytes", link=link):
                figures[place, "sent"] = sent
                figures[place, "busy"] = here("interconnect_transmit_busy_seconds", link=link)
    figures["machine", "smis"] = rate("smis")
    for sample in last.select("pmu_accelerator_input_bytes_total"):
        device = sample.labels["device"]
        for way in "input", "output":
            figures[f"accelerator {device}", way] = rate(f"accelerator_{way}_bytes", device=device)
        slices = [each.labels["engine"] for each in
                  last.select("pmu_accelerator_engine_busy_seconds_total", device=device)]
        figures[f"accelerator {device}", "busy"] = max(
            (rate("accelerator_engine_busy_seconds", device=device, engine=engine) /
             slices.count(engine) for engine in slices), default=float("nan"))
    return {key: value for key, value in figures.items() if value == value}


@pytest.mark.parametrize("machine, has", [
    ("icx-flops", {"busy", "pmem-read", "latency", "throttled-power", "smis", "retiring"}),
    ("spr", {"input", "output", "busy"}), ("zen4", {"sent", "share"})])
def test_the_figures_match_the_replay(tab, machine, has):
    with replay(machine) as daemon:
        time.sleep(1.1)  # Energy is read at most once a second, so this and the last are fresh.
        before = timed_scrape(daemon)
        tab.open(daemon.address)
        tab.await_text("#window", r"last (8|9|\d\d) s")
        shown = tab.figures()
        assert "replay" in tab.text("#notices")
        assert tab.text("h1") == "127.0.0.1"
        tab.check_looks(machine)
        requests = tab.run("return performance.getEntriesByType('resource').map((r) => r.name)")
        tab.close()
        time.sleep(1.1)
        expected = figures_of_replay(daemon, before)

    assert {key for key, text in shown.items()
            if text != "not measured" and not key[0].startswith("port")} == expected.keys()
    assert has <= {name for _, name in expected}
    for key, value in expected.items():
        number, rounding = number_in(shown[key])
        assert abs(number - value) <= 0.03 * value + rounding, (key, value)
    assert all(request.startswith(f"http://{daemon.address}/") for request in requests)
    assert tab.console() == []


def test_the_hosts_text_stays_text_and_changes_arrive(tab, tmp_path):
    markup = '<img src=x onerror="document.title=1"> } "a\\n" ' + "W" * 80
    machine = MadeUpMachine(tmp_path / "machine")
    machine.name_processor(markup.encode())
    machine.set_temperature(41_000)
    (config := tmp_path / "config.yaml").write_text("")
    with Daemon(*machine.flags, f"--config.file={config}", "--web.telemetry-path=/a&b") as daemon:
        tab.open(daemon.address)
        tab.await_text("[data-figure=celsius]", "41 °C")
        assert tab.text("#processor").startswith(markup)
        assert tab.run("return document.images.length") == 0
        assert tab.text("#notices") == ""
        tab.await_text("[data-figure=memory]", "not measured")
        tab.check_looks("bare")

        machine.set_temperature(67_000)
        tab.await_text("[data-figure=celsius]", "67 °C")
        config.write_text("collectors: {thermal: {enabled: false}}")
        daemon.process.send_signal(signal.SIGHUP)
        tab.await_text("#collectors", r"thermal\s+disabled")
        tab.await_text("[data-figure=celsius]", "not measured")
        assert tab.console() == []


def test_it_works_behind_a_password_and_the_users_own_policy(tab, tmp_path):
    hashed = "$2b$04$1OOdTBUUuxuhDw0u95j3Ee3GaTVms2fTtxH2d4diE2SP4mZGDsqi2"
    (tmp_path / "web.yaml").write_text(
        f"basic_auth_users: {{ada: '{hashed}'}}\n"
        "http_server_config: {headers: {Content-Security-Policy: \"default-src 'self'\"}}")
    with replay("icx", f"--web.config.file={tmp_path}/web.yaml") as daemon:
        tab.open(f"ada:secret@{daemon.address}")
        tab.await_text("[data-figure=memory]", "GB/s")
        assert tab.console() == []
        tab.close()


def test_it_opens_on_filled_charts_and_the_url_holds_their_range(tab):
    with replay("icx-cgroups", "--collector.cgroup") as daemon:
        wait_for(lambda: daemon.get("/history?name[]=pmu_memory_read_bytes_total")
                 .count(b"\n") > 20,
                 "samples")
        tab.open(daemon.address)
        when, _ = tab.highest("Socket 0 read")
        tab.await_text("#workloads", r"(?s)(?=.*shop/web)(?=.*job 7)")

        tab.run("document.querySelector('#spans button').click()")
        tab.run("earlier.click()")
        start, end = map(int, re.search(r"from=(\d+)&to=(\d+)", tab.driver.current_url).groups())
        assert end - start == 60
        tab.open(daemon.address, f"?at={when - 3600}")
        tab.await_text("#shown", "nothing of this time")
        tab.open(daemon.address, f"?from={when - 20}&to={when + 20}")
        tab.highest("Socket 0 read")

        plot = tab.driver.find_element("css selector", "#chart-memory .plot")
        ActionChains(tab.driver).click_and_hold(plot).move_by_offset(150, 0).release().perform()
        start, end = map(int, re.search(r"from=(\d+)&to=(\d+)", tab.driver.current_url).groups())
        assert when - 5 <= start < end < when + 15
        assert tab.console() == []
