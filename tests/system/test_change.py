"""What the daemon follows without a restart, and the CPUs that it keeps off."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness import ROOT, Daemon, run_exporter, wait_for
from system.made_up_machine import COUNTS_PER_SECOND, MadeUpMachine

PMUS = "sys/bus/event_source/devices"


def test_a_driver_that_loads_late_is_found_unaided(counting, machine, tmp_path):
    staged = MadeUpMachine(tmp_path / "staged")
    staged.add_memory_channels(1)
    with Daemon(*machine.flags) as daemon:
        assert daemon.scrape().reasons()["memory"] == "not_present"
        (staged.folder / PMUS / "uncore_imc_0").rename(machine.folder / PMUS / "uncore_imc_0")
        wait_for(lambda: "pmu_memory_read_bytes_total" in daemon.scrape().names, "the driver")


def test_an_event_that_is_added_appears_and_the_others_go_on(counting, machine, config):
    machine.add_memory_channels(1)
    reads, writes = "uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"
    with Daemon(*machine.flags, config(f"sets: {{mine: {{events: [{reads}]}}}}")) as daemon:
        def count(event):
            samples = daemon.scrape().select("pmu_events_total", event=event)
            return sum(each.value for each in samples)

        wait_for(lambda: count(reads) > 2 * COUNTS_PER_SECOND, "some counts")
        config(f"sets: {{mine: {{events: [{reads}, {writes}]}}}}")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: count(writes), "the new event")
        page = daemon.scrape()
    assert (page.total("pmu_events_total", event=reads) >
            page.total("pmu_events_total", event=writes) + 1.9 * COUNTS_PER_SECOND)


def test_the_machine_is_still_followed_after_a_bad_reload(counting, machine, config, tmp_path):
    staged = MadeUpMachine(tmp_path / "staged")
    staged.add_memory_channels(1)
    platform, catalog = tmp_path / "platform.yaml", tmp_path / "events.json"
    platform.write_text("{name: mine, title: Mine, extends: intel,\n"
                        "match: {vendor: GenuineIntel, family: 6, models: 1}}")
    catalog.write_text('[{"EventName": "MINE", "EventCode": "0x1"}]')
    with Daemon(*machine.flags, f"--platform.file={platform}", f"--catalog={catalog}") as daemon:
        for file in platform, catalog:
            file.write_text("[broken")
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "reload failed" in daemon.log(), "the reload")
        (staged.folder / PMUS / "uncore_imc_0").rename(machine.folder / PMUS / "uncore_imc_0")
        wait_for(lambda: "pmu_memory_read_bytes_total" in daemon.scrape().names, "the driver")
        assert daemon.scrape().value("pmu_processor_info", platform="mine") == 1


def test_a_suspended_process_makes_no_spike(counting, machine, config):
    machine.add_memory_channels(1)
    # A channel moves 128 bytes a nanosecond, which is 25% of this peak.
    flag = config("collectors: {memory: {peak_bytes_per_second: 512e9, interval: 100ms}}")
    with Daemon(*machine.flags, flag) as daemon:
        def samples(page):
            return sum(each.value for each in page.select("pmu_memory_utilization_ratio_count"))

        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        daemon.process.send_signal(signal.SIGCONT)
        seen = samples(daemon.scrape())
        page = wait_for(lambda: samples(page := daemon.scrape()) > seen + 4 and page, "samples")
    assert page.total("pmu_memory_utilization_ratio_bucket", le="0.5") == samples(page)


@pytest.mark.parametrize("file", ["isolated", "nohz_full"])
def test_no_thread_may_run_on_an_isolated_cpu(machine, file):
    if len(machine.cpus) < 2:
        pytest.skip("there is only one CPU")
    machine.write(f"sys/devices/system/cpu/{file}", machine.cpus[1])
    with Daemon(*machine.flags) as daemon:
        assert daemon.scrape().value("pmu_cpus", state="excluded", socket=1) == 1
        threads = [int(task.name) for task in Path(f"/proc/{daemon.process.pid}/task").iterdir()]
        assert len(threads) > 1
        assert not any(machine.cpus[1] in os.sched_getaffinity(thread) for thread in threads)


def test_a_replay_says_that_it_is_one_and_a_cut_file_is_refused(tmp_path):
    recording = ROOT / "tests/recordings/icx.rec"
    with Daemon(f"--replay={recording}") as daemon:
        page = daemon.scrape()
    assert page.value("pmu_exporter_replay_info") == 1
    assert page.value("pmu_memory_peak_bytes_per_second", socket=1) == 204.8e9
    (tmp_path / "cut.rec").write_bytes(recording.read_bytes()[:5000])
    run = run_exporter("check", f"--replay={tmp_path}/cut.rec")
    assert run.returncode == 1 and "cut off" in run.stderr
