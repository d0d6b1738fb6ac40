"""Hotplug, pinned events, the yield lock and isolated CPUs, with the real drivers."""

import signal

import pytest

from harness import EXPORTER, wait_for
from lab.comparison import TOLERANCE, compare
from lab.guest import DEBUG, Span, boot
from lab.interrupts import interrupts_a_scrape

INSTRUCTIONS = "pmu_cpu_instructions_total"
LOCK = "/run/pmu-exporter/yield"
MAIN = {"instructions", "dram_read_bytes", "link_tx_data_bytes", "package_watts"}


def await_reason(guest, collector, reason):
    return wait_for(lambda: (page := guest.scrape()).reasons()[collector] == reason and page,
                    f"{collector} to be {reason}")


def assert_no_total_fell(first, last):
    for name, labels, value in first.samples:
        if name.endswith("_total"):
            assert last.total(name, **labels) >= value, (name, labels)


def test_cpus_that_go_and_return_are_counted_again(tmp_path):
    with boot("icx", tmp_path) as guest, guest.daemon():
        # The second is the CPU through which the kernel reads socket 1's uncore.
        assert guest.run("cat /sys/bus/event_source/devices/uncore_cha_0/cpumask") == "0,4\n"
        for cpu in 2, 4:
            before = guest.scrape()
            online = f"/sys/devices/system/cpu/cpu{cpu}/online"
            guest.run(f"echo 0 >{online} && sleep 0.2 && echo 1 >{online}")
            guest.scrape()
            guest.run("sleep 13")  # The daemon looks at the machine every 10 s.
            span = guest.measure()
            assert MAIN <= compare(span, guest.truth, "icx")
            assert_no_total_fell(before, span.first)
            whole = Span(before, span.last)
            for socket in 0, 1:
                truth = guest.truth.total("dram_read_bytes", socket)
                rate = whole.rate("pmu_memory_read_bytes_total", socket=socket, technology="ddr")
                assert 0.85 * truth < rate < (1 + TOLERANCE) * truth


def test_energy_goes_on_when_the_cpu_that_reads_tpmi_goes_offline(tmp_path):
    """Unlike the other drivers, this one does not move its events to another CPU."""
    with boot("gnr", tmp_path) as guest, guest.daemon():
        cpu = guest.run("cat /sys/bus/event_source/devices/power/cpumask").strip().split(",")[1]
        before = guest.scrape()
        guest.run(f"echo 0 >/sys/devices/system/cpu/cpu{cpu}/online")
        guest.run("sleep 13")
        span = guest.measure()
        name, labels = "pmu_energy_joules_total", {"socket": 1, "domain": "package"}
        assert span.first.total(name, **labels) > before.total(name, **labels)
        truth = guest.truth.total("package_watts", 1)
        assert span.rate(name, **labels) == pytest.approx(truth, rel=TOLERANCE)


def test_pinned_events_starve_us_only_while_they_last(tmp_path):
    events = ",".join(f"cpu/event=0xc4,umask={umask}/D" for umask in range(1, 9))
    with boot("icx", tmp_path) as guest, guest.daemon():
        before = guest.scrape()
        perf = guest.spawn(f"perf stat -a -o /dev/null -e {events}")
        await_reason(guest, "core", "busy")
        starved = guest.measure(30)
        assert starved.coverage("core") == 0
        assert "pmu_cpu_llc_misses_total" not in starved.last.names
        assert "dram_read_bytes" in compare(starved, guest.truth, "icx")

        guest.end(perf, signal.SIGINT)
        await_reason(guest, "core", "ok")
        span = guest.measure()
        assert MAIN | {"llc_misses"} <= compare(span, guest.truth, "icx")
        assert_no_total_fell(before, span.first)


@pytest.mark.parametrize("backend", ["perf", "direct"])
def test_the_yield_lock_frees_every_programmable_counter(backend, tmp_path):
    with boot("icx", tmp_path) as guest, guest.daemon(f"--backend={backend}"):
        before = guest.scrape()
        assert guest.running()
        assert guest.run(f"{EXPORTER} yield -- cat {DEBUG}/running") == ""
        await_reason(guest, "core", "ok")

        holder = guest.spawn(f"flock --no-fork {LOCK} sleep 600")
        await_reason(guest, "core", "yielded")
        yielded = guest.measure()
        assert guest.running() == []
        assert INSTRUCTIONS not in yielded.last.names
        assert {"dram_read_bytes", "package_watts"} <= compare(yielded, guest.truth, "icx")

        guest.end(holder, signal.SIGKILL)
        await_reason(guest, "interconnect", "ok")
        span = guest.measure()
        assert MAIN <= compare(span, guest.truth, "icx")
        assert_no_total_fell(before, span.first)


@pytest.mark.parametrize("machine", ["icx", "zen4"])
def test_no_cpu_takes_more_than_ten_interrupts_in_a_scrape(machine, tmp_path):
    with boot(machine, tmp_path, "--cores=4", kernel="6.12") as guest, guest.daemon():
        assert interrupts_a_scrape(guest, 30).most <= 10


def test_isolated_cpus_are_never_counted_read_or_run_on(tmp_path):
    def calls_to_isolated_cpus():
        counts = guest.run("grep CAL: /proc/interrupts").split()[1:]
        return [counts[cpu] for cpu in (2, 3, 7)]

    with boot("icx", tmp_path, "--append=isolcpus=2,3,7") as guest:
        with guest.daemon() as pid:
            calls = calls_to_isolated_cpus()
            span = guest.measure()
            assert calls_to_isolated_cpus() == calls
            assert {row[2] for row in guest.running() if row[0] == "cpu"} == set("01456")
            allowed = guest.run(f"grep -h Cpus_allowed_list /proc/{pid}/task/*/status | sort -u")
            # The reader thread may be on its way through a part of those.
            assert "0-1,4-6" in allowed.split()
            assert set(allowed.split()[1::2]) <= {"0-1,4-6", "0-1", "4-6", "0", "4"}
        for socket, cpus in enumerate(["01", "456"]):
            assert span.last.value("pmu_cpus", socket=socket, state="excluded") == 4 - len(cpus)
            truth = guest.truth.parts("instructions", socket)
            assert span.rate(INSTRUCTIONS, socket=socket) == pytest.approx(
                sum(truth[cpu] for cpu in cpus), rel=TOLERANCE)
        assert "count_isolated_cpus" in guest.exporter("check")

        with guest.daemon(config="count_isolated_cpus: true"):
            assert MAIN <= compare(guest.measure(), guest.truth, "icx")


def test_a_socket_whose_first_cpu_is_isolated_is_left_out_with_a_reason(tmp_path):
    with boot("icx", tmp_path, "--append=isolcpus=4") as guest, guest.daemon():
        span = guest.measure()
        assert "count_isolated_cpus: true" in guest.log()
    for collector, name in [("memory", "pmu_memory_read_bytes_total"),
                            ("power", "pmu_energy_joules_total"),
                            ("thermal", "pmu_package_temperature_celsius"),
                            ("interconnect", "pmu_interconnect_transmit_bytes_total"),
                            ("io", "pmu_io_read_bytes_total"),
                            ("cache", "pmu_llc_read_misses_total")]:
        assert {sample.labels["socket"] for sample in span.last.select(name)} == {"0"}, name
        assert span.last.reasons()[collector] == "disabled"
        assert span.last.value("pmu_collector_up", collector=collector) == 1
    assert span.rate("pmu_memory_read_bytes_total", technology="ddr") == pytest.approx(
        guest.truth.total("dram_read_bytes", 0), rel=TOLERANCE)


def test_cpus_that_sysfs_does_not_show_as_isolated_are_left_alone(tmp_path):
    with boot("icx", tmp_path, "--append=isolcpus=managed_irq,2,N") as guest:
        assert guest.read("/sys/devices/system/cpu/isolated").strip() == ""
        guest.run("cd /sys/fs/cgroup && echo +cpuset >cgroup.subtree_control && mkdir fast && "
                  "echo 6 >fast/cpuset.cpus && echo isolated >fast/cpuset.cpus.partition")
        with guest.daemon():
            assert guest.scrape().total("pmu_cpus", state="excluded") == 3
            assert {row[2] for row in guest.running() if row[0] == "cpu"} == set("01345")
