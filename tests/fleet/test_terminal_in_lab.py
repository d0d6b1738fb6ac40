"""`stat` and `top` on an emulated server that has only our packages."""

import json
import re

import pytest

from fleet.tools import package
from lab.comparison import SOCKETS, TOLERANCE
from lab.guest import boot


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    with boot("icx", tmp_path_factory.mktemp("icx")) as booted:
        for name in "pmu-exporter", "pmu-exporter-events":
            booted.run(f"dpkg-deb --fsys-tarfile {package('deb', name)} | tar -xh -C /")
        booted.binary = "/usr/bin/pmu-exporter"
        yield booted


def rates(guest, event):
    rows = map(json.loads, guest.exporter("stat", "-e", event, "--interval=4", "--count=1",
                                          "--format=json").splitlines())
    return [row["value"] / row["time"] for row in rows]


def test_a_vendors_name_needs_no_download(guest):
    assert rates(guest, "MEM_LOAD_RETIRED.L3_MISS") == pytest.approx(
        rates(guest, "cpu/event=0xd1,umask=0x20/"), rel=TOLERANCE)


@pytest.mark.parametrize("event", ["LLC-load-misses", "dTLB-load-misses"])
def test_a_generic_cache_event_counts_what_it_does_in_perf(guest, event):
    perfs = guest.run(f"perf stat -a -x, -e {event} sleep 4 2>&1").split(",")
    seconds = float(perfs[3]) / 1e9 / int(guest.run("nproc"))
    assert sum(rates(guest, event)) == pytest.approx(float(perfs[0]) / seconds, rel=TOLERANCE)


def test_top_down_is_a_tree_to_level_3(guest):
    table = guest.exporter("stat", "-M", "TopdownL1,TopdownL2,TopdownL3", "--interval=10",
                           "--count=1")
    print(table)
    assert re.search(r"^tma_backend_bound.*<==[\s\S]*^  tma_memory_bound[\s\S]*"
                     r"^    tma_l3_bound \[%\] +-?\d", table, re.MULTILINE)


def test_top_counts_by_itself_and_names_a_busy_workload(guest):
    job = "/sys/fs/cgroup/system.slice/busy.service"
    guest.run(f"mkdir -p {job}")
    guest.spawn(f"sh -c 'echo $$ >{job}/cgroup.procs; "
                "exec timeout 60 sh -c \"while :; do :; done\"'")
    screen = guest.exporter("top", "--interval=5")
    print(screen)
    for socket in SOCKETS:
        gigabytes = re.search(rf"Socket {socket} +~?([\d.]+) GB/s", screen)[1]
        assert float(gigabytes) * 1e9 == pytest.approx(sum(
            guest.truth.total(f"dram_{way}_bytes", socket) for way in ("read", "write")),
            rel=TOLERANCE)
    assert "busy.service" in screen


def test_at_a_shell_the_fix_for_a_missing_privilege_is_sudo(guest):
    report = guest.run("setpriv --reuid=65534 --regid=65534 --clear-groups pmu-exporter check")
    assert report.count("run it with sudo") >= 1 and "AmbientCapabilities" not in report
    assert report.count("needs CAP_PERFMON") == 1
