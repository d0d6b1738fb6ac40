"""perf's cgroup events on the real core PMU driver.

The lab's counters tick whenever they are enabled, so a cgroup that keeps one CPU busy counts at
that CPU's true rate, and one that never runs counts nothing.
"""

import pytest
from harness import EXPORTER, wait_for
from lab.comparison import TOLERANCE
from lab.guest import boot

ROOT = "/sys/fs/cgroup"
INSTRUCTIONS = "pmu_cgroup_instructions_total"
METRICS = {"instructions": INSTRUCTIONS, "cycles": "pmu_cgroup_cycles_total",
           "llc_misses": "pmu_cgroup_llc_misses_total"}
FLAGS = ("--collector.disable-defaults", "--collector.cgroup")
EVENT = "anon_inode:[perf_event]"
BUSY_CPU = 3
SPIN = "timeout 600 sh -c 'while :; do :; done'"
NOT_BUSY = "taskset -c 0,1"


def spin_in(guest, cgroup, cpu=BUSY_CPU):
    guest.run(f"mkdir -p {ROOT}{cgroup}")
    pid = guest.spawn(f"taskset -c {cpu} {SPIN}")
    wait_for(lambda: guest.attempt(f"pgrep -P {pid}").stdout, "the loop")
    guest.run(f"for pid in {pid} $(pgrep -P {pid}); do "
              f"echo $pid >{ROOT}{cgroup}/cgroup.procs; done")
    return pid


def assert_true_rates(guest, span, cgroup, tolerance=TOLERANCE):
    for quantity, metric in METRICS.items():
        true = guest.truth.parts(quantity, 0)[str(BUSY_CPU)]
        print(f"{quantity}: {span.rate(metric, cgroup=cgroup) / true:.4f} of the truth")
        assert span.rate(metric, cgroup=cgroup) == pytest.approx(true, rel=tolerance)


def events_open(guest, pid):
    return guest.run(f"ls -l /proc/{pid}/fd").count(EVENT)


def matches(page):
    """A scrape can time out while thousands of events are opened, and then it has none."""
    return sum(sample.value for sample in page.select("pmu_cgroups"))


def page_with(guest, holds):
    return wait_for(lambda: holds(page := guest.scrape(within=5)) and page, "the page", 120)


def test_cgroups_match_the_truth_through_the_opener_and_survive_change(tmp_path):
    each = 7 * 5  # CPUs that are not isolated, times three events and two cpu-clock events.
    config = "collectors: {cgroup: {method: perf, patterns: [/apps/*, /jobs/*]}}"
    with boot("icx", tmp_path, "--append=isolcpus=7") as guest:
        guest.run("echo 3 >/proc/sys/kernel/perf_event_paranoid")
        guest.run(f"mkdir -p {ROOT}/apps/idle {ROOT}/apps/\"$(printf 'a\"\\\\\\377')\"")
        loop = spin_in(guest, "/apps/busy/inner")
        with guest.daemon(*FLAGS, "--collector.core", config=config, launcher=NOT_BUSY) as pid:
            opener = int(guest.run(f"pgrep -P {pid}"))
            for_core = events_open(guest, pid) - 3 * each
            assert for_core == 7 * 5 and events_open(guest, opener) == 0
            span = guest.measure(8)
            assert_true_rates(guest, span, "/apps/busy")
            assert span.coverage("cgroup") > 0.99
            assert span.last.value(INSTRUCTIONS, cgroup="/apps/idle") == 0
            assert span.last.value(INSTRUCTIONS, cgroup='/apps/a"\\\ufffdFF') == 0

            assert guest.run(f"{EXPORTER} yield -- ls -l /proc/{pid}/fd").count(EVENT) == 0
            guest.end(loop)

            # The same name is a new cgroup, and its CPU has been away.
            guest.run(f"cd /sys/devices/system/cpu/cpu{BUSY_CPU}; echo 0 >online; echo 1 >online")
            guest.run(f"rmdir {ROOT}/apps/busy/inner {ROOT}/apps/busy {ROOT}/apps/a*")
            loop = spin_in(guest, "/apps/busy")
            page_with(guest, lambda page: len(page.select(INSTRUCTIONS)) == 2)
            after = guest.measure(8)
            assert_true_rates(guest, after, "/apps/busy")
            assert after.first.total(INSTRUCTIONS) > span.last.total(INSTRUCTIONS)
            guest.end(loop)

            guest.run(f"mkdir {ROOT}/jobs && cd {ROOT}/jobs && mkdir $(seq 497 -1 0)")
            page = page_with(guest, lambda page: matches(page) == 500)
            assert page.value("pmu_cgroups", state="skipped") == 436
            assert {sample.labels["cgroup"] for sample in page.select(INSTRUCTIONS)} == {
                "/apps/busy", "/apps/idle", *(f"/jobs/{job}" for job in range(436, 498))}
            assert events_open(guest, pid) == for_core + 64 * each

            guest.run(f"rmdir {ROOT}/jobs/*/")
            page_with(guest, lambda page: matches(page) == 2)
            assert events_open(guest, pid) == for_core + 2 * each
            assert events_open(guest, opener) == 0


def test_a_unit_is_found_unasked_and_is_right_while_its_events_are_multiplexed(tmp_path):
    unit = "/system.slice/spin.service"
    with boot("clx", tmp_path, "--systemd") as guest:
        with guest.daemon(*FLAGS, "--collector.core", launcher=NOT_BUSY,
                          config="collectors: {cgroup: {method: perf, multiplex: true}}"):
            guest.run(f"systemd-run --unit=spin -p CPUAffinity={BUSY_CPU} {SPIN}")
            page_with(guest, lambda page: page.select(INSTRUCTIONS, cgroup=unit))
            span = guest.measure(10)
            assert span.coverage("cgroup") < 0.8
            # Each change of turn stops the counters, and an emulated one takes long.
            assert_true_rates(guest, span, unit, tolerance=0.08)
            assert "multiplexed" in guest.log()

            guest.run("systemctl stop spin")
            page_with(guest, lambda page: not page.select(INSTRUCTIONS, cgroup=unit))
