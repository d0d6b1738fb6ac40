"""Cgroups that BPF counts, on the real core PMU driver.

The lab's counters tick whenever they are enabled, so a job's true counts are its CPU's rates times
the time that it had that CPU.
"""

import os
import shutil
from pathlib import Path
from signal import SIGKILL

import pytest
from harness import EXPORTER, Daemon, wait_for
from lab.comparison import MULTIPLEXED_TOLERANCE, TOLERANCE
from lab.guest import boot
from lab.test_cgroups import (BUSY_CPU, EVENT, INSTRUCTIONS, METRICS, NOT_BUSY, ROOT,
                              assert_true_rates, events_open, page_with, spin_in)

CHECKOUT = Path(__file__).parents[2]
JOB = f"/usr/bin/python3 -IS {Path(__file__).with_name('job.py')}"
SECONDS = "pmu_cgroup_cpu_seconds_total"
TWO_EVENTS = "sets: {two: {events: ['cpu/event=0xc4/', 'cpu/event=0xc5/']}}"
APPS = ("collectors: {cgroup: {enabled: true, method: bpf, patterns: [/apps/*], "
        "granularity: socket}}")


def run_job(guest, cgroup, seconds):
    return float(guest.run(f"{JOB} {ROOT}{cgroup} {BUSY_CPU} {seconds}"))


def assert_whole(guest, page, cgroup, seconds, tolerance=TOLERANCE):
    assert page.total(SECONDS, cgroup=cgroup) == pytest.approx(seconds, rel=TOLERANCE)
    for quantity, metric in METRICS.items():
        if quantity == "llc_misses" and guest.machine.startswith("zen"):
            continue
        true = guest.truth.parts(quantity, 0)[str(BUSY_CPU)] * seconds
        counted = page.total(metric, cgroup=cgroup)
        print(f"{guest.machine}, {seconds:.1f} s: {quantity} is {counted / true - 1:+.2%} off")
        assert counted == pytest.approx(true, rel=tolerance)


@pytest.mark.parametrize("machine", ["hsx", "clx", "spr", "zen4"])
def test_jobs_are_whole_beside_idle_pods_and_a_set(machine, tmp_path):
    with boot(machine, tmp_path) as guest:
        guest.run(f"mkdir {ROOT}/kubepods && cd {ROOT}/kubepods && mkdir $(seq -f pod%g 200)")
        with guest.daemon("--collector.cgroup", config=TWO_EVENTS, launcher=NOT_BUSY):
            for length in 1, 6, 30:
                cgroup = f"/system.slice/slurmstepd.scope/job_{length}"
                seconds = run_job(guest, cgroup, length)
                page = guest.scrape(within=2)
                assert_whole(guest, page, cgroup, seconds)
                assert page.total(INSTRUCTIONS) <= page.total("pmu_cpu_instructions_total")
            assert page.reasons()["cgroup"] == page.reasons()["two"] == "ok"
            assert len(page.select("pmu_cgroup_info", kind="pod")) == 200
            assert len(page.select("pmu_cgroup_info", kind="slurm_job")) == 3


def test_the_sum_stays_below_cores_when_every_cpu_is_busy(tmp_path):
    with boot("icx", tmp_path, "--cores=1", "--threads=1") as guest, guest.daemon(config=APPS):
        for cpu in 0, 1:
            spin_in(guest, f"/apps/{cpu}", cpu)
        span = guest.measure(10)
        for socket in 0, 1:
            share = (span.growth(INSTRUCTIONS, socket=socket) /
                     span.growth("pmu_cpu_instructions_total", socket=socket))
            assert 0.8 < share < 1
            assert span.growth(INSTRUCTIONS, socket=socket, cgroup=f"/apps/{1 - socket}") == 0


def test_a_multiplexed_set_is_right_by_cgroup(tmp_path):
    events = ", ".join(f"'cpu/event=0xc4,umask={umask}/'" for umask in range(4))
    config = f"{APPS}\nsets: {{mine: {{granularity: cgroup, events: [{events}]}}}}"
    with boot("clx", tmp_path) as guest, guest.daemon(config=config, launcher=NOT_BUSY):
        first = guest.scrape()
        seconds = run_job(guest, "/apps/job", 10)
        page = guest.scrape()
        assert page.value("pmu_collector_running_seconds_total", collector="mine") < 0.7 * (
            page.value("pmu_collector_enabled_seconds_total", collector="mine"))
        assert not first.select("pmu_events_total")
        assert_whole(guest, page, "/apps/job", seconds, MULTIPLEXED_TOLERANCE)
        assert page.value("pmu_events_total", cgroup="/apps/job", event="cpu/event=0xc4,umask=0/") \
            == pytest.approx(guest.truth.parts("branches", 0)[str(BUSY_CPU)] * seconds,
                             MULTIPLEXED_TOLERANCE)


def test_it_shares_cores_events_and_survives_a_yield_hotplug_and_a_kill(tmp_path):
    def programs():
        return guest.run("ls -l /proc/[0-9]*/fd 2>/dev/null; true").count("anon_inode:bpf")

    with boot("icx", tmp_path, "--append=isolcpus=7", "--lockdown") as guest:
        guest.run("echo 2 >/proc/sys/kernel/unprivileged_bpf_disabled")
        pid = guest.start("--collector.disable-defaults", "--collector.core", config=APPS,
                          launcher=NOT_BUSY)
        assert events_open(guest, pid) == 7 * (5 + 1)  # The cores' events and a clock.
        assert "anon_inode:bpf" not in guest.run(f"ls -l /proc/{pid}/fd")

        # What a task did before it was moved is not the cgroup's.
        started = guest.scrape().at
        loop = guest.spawn(f"taskset -c {BUSY_CPU} sh -c 'while :; do :; done'")
        guest.run(f"sleep 5; mkdir -p {ROOT}/apps/busy; echo {loop} >{ROOT}/apps/busy/cgroup.procs")
        page = guest.scrape()
        assert page.total(SECONDS) < page.at - started - 5

        assert guest.run(f"{EXPORTER} yield -- ls -l /proc/{pid}/fd").count(EVENT) == 0
        page_with(guest, lambda page: page.select(INSTRUCTIONS))
        assert_true_rates(guest, guest.measure(8), "/apps/busy")
        guest.end(loop)

        guest.run(f"cd /sys/devices/system/cpu/cpu{BUSY_CPU}; echo 0 >online; echo 1 >online")
        page_with(guest, lambda page: page.reasons() == {"core": "ok", "cgroup": "ok"})
        seconds = run_job(guest, "/apps/later", 5)
        assert_whole(guest, guest.scrape(), "/apps/later", seconds)
        assert events_open(guest, pid) == 7 * (5 + 1)

        assert programs() > 0
        guest.end(pid, SIGKILL)
        wait_for(lambda: programs() == 0, "the opener to end")


def test_a_recording_has_a_pod_and_a_job_that_ended_within_it(tmp_path):
    job, container = "/system.slice/slurmstepd.scope/job_7", "c0" * 32
    with boot("icx", tmp_path) as guest:
        guest.run(f"install -D /dev/null /var/log/containers/web_shop_app-{container}.log")
        spin_in(guest, f"/kubepods/pod1/{container}", 2)
        recorder = guest.spawn(f"{NOT_BUSY} {EXPORTER} record job.rec --collector.cgroup")
        wait_for(lambda: "anon_inode:bpf" in guest.run(f"ls -l /proc/{recorder}/fd; true") and
                 events_open(guest, recorder) > 400, "the program")
        guest.run("sleep 4")
        seconds = run_job(guest, job, 2)
        assert guest.end(recorder, 0) == 0
    with Daemon(f"--replay={tmp_path}/job.rec", "--collector.cgroup") as daemon:
        assert daemon.scrape().value("pmu_cgroup_info", namespace="shop", pod="web") == 1
        wait_for(lambda: daemon.scrape().total(SECONDS, cgroup=job) ==
                 pytest.approx(seconds, rel=TOLERANCE), "the job")
    if os.environ.get("PMU_KEEP_RECORDINGS"):
        shutil.copy(tmp_path / "job.rec", CHECKOUT / "tests/recordings/icx-cgroups.rec")
