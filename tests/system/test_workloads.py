"""Real cgroups on this kernel, below one that the test makes."""

import os
import time

import pytest
from harness import Daemon, promtool_complaints, wait_for
from soak.soak import Load, soak
from soak.stage import Stage, writable_cgroup

CYCLES = "pmu_cgroup_cycles_total"
SECONDS = "pmu_cgroup_cpu_seconds_total"
EVERY_CGROUP = "collectors: {cgroup: {enabled: true, patterns: '/*'}}"


@pytest.fixture
def parent_cgroup(counting):
    return writable_cgroup() or pytest.skip("this user may not make cgroups")


@pytest.fixture
def stage(tmp_path, parent_cgroup):
    with Stage(tmp_path / "machine", parent_cgroup) as made:
        yield made


@pytest.mark.parametrize("method", ["auto", "perf"])
def test_a_cgroup_is_counted_only_while_it_or_one_below_it_runs(stage, config, method):
    for name in "busy/inner", "idle":
        (stage.cgroups / name).mkdir(parents=True)
    with Daemon(*stage.flags, config(EVERY_CGROUP.replace("}}", f", method: {method}}}}}"))) \
            as daemon:
        started = time.monotonic()
        stage.run_in("busy/inner", f"exec taskset -c {stage.cpus[0]} "
                     "sh -c 'i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done'")
        took = time.monotonic() - started
        used = int((stage.cgroups / "busy/cpu.stat").read_text().split()[1]) / 1e6
        time.sleep(0.15)  # A younger reading would be served again.
        page = daemon.scrape()
    # Time that a hypervisor steals is in the first, and not in the scheduler's figure.
    assert 0.8 * used < page.value(CYCLES, cgroup="/busy") / 1e9 < 1.1 * took
    assert 0.8 * used < page.value(SECONDS, cgroup="/busy") < 1.1 * took
    assert page.value(CYCLES, cgroup="/idle") == 0


def test_with_bpf_a_job_that_no_scrape_saw_alive_has_its_whole_total(stage, config):
    with Daemon(*stage.flags, config(EVERY_CGROUP)) as daemon:
        if "perf's cgroup events" in daemon.log():
            pytest.skip("this kernel refuses BPF")
        (stage.cgroups / "job/step").mkdir(parents=True)
        stage.run_in("job/step", "timeout 2 sh -c 'while :; do :; done'; true")
        used = int((stage.cgroups / "job/cpu.stat").read_text().split()[1]) / 1e6
        (stage.cgroups / "job/step").rmdir()
        (stage.cgroups / "job").rmdir()
        page = daemon.scrape()
    assert page.value(SECONDS, cgroup="/job") > 0.95 * used
    assert page.value("pmu_cgroup_info", cgroup="/job", kind="other") == 1


def test_odd_names_stay_text_and_stay_apart(stage, config):
    labels = {b'a"} 1 b{c="': '/a"} 1 b{c="', b"dev\\x2dsda\\n": "/dev\\x2dsda\\n",
              b" \t\r\x1b[2J<b>": "/ \t\r\x1b[2J<b>", "né".encode(): "/né",
              b"\xff": "/\ufffdFF", b"\xfe": "/\ufffdFE"}
    for name in labels:
        os.mkdir(bytes(stage.cgroups) + b"/" + name)
    with Daemon(*stage.flags, config(EVERY_CGROUP)) as daemon:
        text = wait_for(lambda: CYCLES in (page := daemon.get("/metrics").decode()) and page,
                        "them")
    for label in labels.values():
        escaped = label.replace("\\", "\\\\").replace('"', '\\"')
        assert f'\n{CYCLES}{{cgroup="{escaped}"}} 0\n' in text
    assert not promtool_complaints(text)


def test_a_brief_soak_leaves_no_thread_or_descriptor_behind(tmp_path, parent_cgroup):
    outcome = soak(Load(rounds=4), tmp_path, parent_cgroup)
    # A sanitizer's memory grows by design; the long runs judge memory.
    assert not outcome.faults(judges_memory=False)
    assert outcome.done["totals compared"] > 5000
