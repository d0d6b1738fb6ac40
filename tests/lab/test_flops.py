"""FLOP/s match the truth and LIKWID, for a socket and for a cgroup."""

import csv
import os
import shutil

import pytest

from harness import ROOT
from lab.comparison import FLOPS, MULTIPLEXED_TOLERANCE, SOCKETS, TOLERANCE, compare
from lab.guest import boot

BOTH = {"double_flops", "single_flops"}


@pytest.mark.parametrize("machine", ["clx", "icx", "spr", "gnr", "zen3", "zen4", "zen5"])
def test_flops_match_the_truth_beside_the_defaults_and_alone(machine, tmp_path):
    alone = "default_collectors: false\ncollectors: {flops: {enabled: true, precisions: [%s]}}"
    precision = "half" if machine in ("gnr", "zen5") else "double"
    with boot(machine, tmp_path) as guest:
        with guest.daemon("--collector.flops"):
            span = guest.measure()
        assert BOTH <= compare(span, guest.truth, machine)
        assert (span.coverage("flops") < 0.9) == (machine not in ("zen3", "zen4"))

        with guest.daemon(config=alone % precision):
            span = guest.measure(6)
        assert f"{precision}_flops" in compare(span, guest.truth, machine)
        assert span.coverage("flops") == pytest.approx(1)


@pytest.mark.parametrize("machine", ["clx", "icx", "zen3"])
def test_flops_agree_with_likwid(machine, tmp_path):
    config = ("default_collectors: false\n"
              "collectors: {flops: {enabled: true, precisions: [double], granularity: cpu}}")
    with boot(machine, tmp_path) as guest:
        with guest.daemon(config=config):
            span = guest.measure(6)
        guest.run("echo 0 >/proc/sys/kernel/nmi_watchdog")
        report = guest.run("likwid-perfctr -M 0 -f -C 0,4 -O -g FLOPS_DP -S 4s")
    row = next(row for row in csv.reader(report.splitlines()) if row[:1] == ["DP [MFLOP/s]"])
    for socket in SOCKETS:
        # LIKWID counts user mode only. A real kernel does no floating point, but the lab's does.
        user_share = guest.truth.parts("user_share", socket)[str(4 * socket)]
        ours, theirs = span.rate(FLOPS, cpu=4 * socket) * user_share, 1e6 * float(row[1 + socket])
        print(f"{machine}: {ours / theirs - 1:.2%} from LIKWID")
        assert ours == pytest.approx(theirs, rel=TOLERANCE)


@pytest.mark.parametrize("machine", ["icx", "zen4"])
def test_a_cgroup_has_the_flops_of_its_time_on_the_cpu(machine, tmp_path):
    config = "collectors: {cgroup: true, flops: {enabled: true, granularity: cgroup}}"
    job = "/system.slice/slurmstepd.scope/job_7"
    with boot(machine, tmp_path, "--snc") as guest:
        guest.run(f"mkdir -p /sys/fs/cgroup{job}")
        guest.spawn(f"sh -c 'echo $$ >/sys/fs/cgroup{job}/cgroup.procs; exec taskset -c 2 "
                    "timeout 120 sh -c \"while :; do :; done\"'")
        with guest.daemon(config=config):
            span = guest.measure()
        kept = ROOT / "tests/recordings/icx-flops.rec"
        if machine == "icx" and os.environ.get("PMU_KEEP_RECORDINGS") and not kept.exists():
            guest.exporter("record", kept.name, "--duration=3", "--config.file=config-10768.yaml")
            shutil.copy(tmp_path / kept.name, kept)
    quantities = BOTH if machine == "icx" else BOTH | {"half_flops"}
    seconds = span.growth("pmu_cgroup_cpu_seconds_total", cgroup=job)
    assert seconds > 5
    assert span.growth(FLOPS, cgroup=job) / seconds == pytest.approx(
        sum(guest.truth.parts(quantity, 0)["2"] for quantity in quantities),
        rel=MULTIPLEXED_TOLERANCE)
