"""The commands and queries of docs/guides, as written there, on an emulated server.

The lab's counters ignore what runs, so this shows that each step works, and not what it finds.
"""

import re
import shlex
import subprocess

import pytest

from fleet.consumers import put, start_slurm
from fleet.rules import watching
from fleet.service import set_paranoid
from fleet.tools import package
from harness import ROOT, Daemon, Prometheus, free_port, wait_for
from harness.prometheus import tool
from lab.guest import boot

CONFIG = "/etc/pmu-exporter/pmu-exporter.yaml"


def blocks(guide, language):
    text = (ROOT / f"docs/guides/{guide}.md").read_text()
    found = re.findall(rf"^( *)```{language}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    assert found
    return [re.sub(f"(?m)^{indent}", "", block) for indent, block in found]


def follow(guest, guide, changes=()):
    """Runs the guide's commands in order, and gives all that they print."""
    script = "".join(blocks(guide, "sh"))
    for pattern, replacement in changes:
        script = re.sub(pattern, replacement, script)
    printed = guest.run(f"PATH=$PATH:{tool('promtool').parent} bash -ec {shlex.quote(script)} 2>&1")
    print(printed)
    return printed


def answers(prometheus, guest, guide, job=""):
    """Each of the guide's queries must come to have an answer."""
    found = []
    for query in "".join(blocks(guide, "promql")).splitlines():
        query = query.replace("NODE:10768", f"127.0.0.1:{guest.port}").replace("42", job)
        query = query.replace("[2m]", "[40s]")
        found.append(prometheus.await_query(query, 400))
        print(query, found[-1][:3])
    return found


class TestOnIceLake:
    @pytest.fixture(scope="class")
    def guest(self, tmp_path_factory):
        with boot("icx", tmp_path_factory.mktemp("guides"), "--systemd") as booted:
            set_paranoid(booted, 3)
            booted.run(f"rm -f /usr/sbin/policy-rc.d; cp {package('deb')} "
                       f"{package('deb', 'pmu-exporter-events')} .")
            assert "Summary" in follow(booted, "fleet")
            yield booted

    def test_the_fleets_queries_have_answers(self, guest, tmp_path):
        with watching(guest, tmp_path) as prometheus:
            lacking, reads = answers(prometheus, guest, "fleet")
        assert {row.labels["reason"] for row in lacking} == {"not_present"}
        assert {row.labels["socket"] for row in reads} == {"0", "1"}

    def test_an_incident_can_be_saved(self, guest):
        follow(guest, "incident", [("NODE", "localhost")])
        rows = (guest.folder / "incident.csv").read_text().splitlines()
        assert "peak" in rows[0] and len(rows) > 20
        assert list(guest.folder.glob("blocks/*/meta.json"))

    def test_a_first_server_shows_each_row_and_ends_with_a_recording(self, guest):
        printed = follow(guest, "first-server", [
            ("8GB", "8MB"), (r"-i \d+", "-i 20"), ("-s 10", "-s 1"), ("timeout 15", "timeout 6")])
        text = (ROOT / "docs/guides/first-server.md").read_text()
        for word in re.findall("`([^`]+)`", "".join(re.findall(r"(?m)^\|.*?\|(.*)", text))):
            assert word in printed
        assert "MByte/s" in (guest.folder / "load.txt").read_text()
        with Daemon(f"--replay={guest.folder}/server.rec") as replay:
            assert replay.scrape().reasons()["memory"] == "ok"

    def test_a_noisy_neighbour_is_named(self, guest, tmp_path):
        put(guest, CONFIG, blocks("noisy-neighbour", "yaml")[0])
        guest.run("systemd-run --unit=noisy timeout 600 sh -c 'while :; do :; done'")
        assert "noisy.service" in follow(guest, "noisy-neighbour")
        with watching(guest, tmp_path) as prometheus:
            *_, missing_most = answers(prometheus, guest, "noisy-neighbour")
        guest.run("systemctl stop noisy")
        assert max(missing_most, key=lambda row: row.value).labels["unit"] == "noisy.service"

    def test_a_slurm_job_is_reported_while_it_runs_and_after_its_end(self, guest, tmp_path):
        put(guest, CONFIG, blocks("slurm", "yaml")[0])
        guest.run("systemctl restart pmu-exporter")
        start_slurm(guest)
        job = guest.run("sbatch --parsable -o /dev/null "
                        "--wrap 'timeout 600 sh -c \"while :; do :; done\"'").strip()
        with watching(guest, tmp_path) as prometheus:
            answers(prometheus, guest, "slurm", job)
            prometheus.await_query(f'sum_over_time(cgroup:pmu_power_watts:estimated'
                                   f'{{slurm_job="{job}"}}[1h:30s]) > 0', 400)
            guest.run(f"scancel {job}")
            wait_for(lambda: guest.run("squeue -h") == "", "the job's end", 300, every=2)
            *_, [seconds], [operations], [joules] = answers(prometheus, guest, "slurm", job)
        assert seconds.value > 30 and operations.value > 0 and joules.value > 0


def test_an_agent_sends_the_series_on(tmp_path):
    with Daemon(f"--replay={ROOT}/tests/recordings/icx.rec") as daemon, \
            Prometheus(tmp_path, flags=["--web.enable-remote-write-receiver"]) as receiver:
        (tmp_path / "agent.yaml").write_text(
            blocks("remote-write", "yaml")[0].replace("localhost:10768", daemon.address)
            .replace("RECEIVER:9090", receiver.address).replace("30s", "1s"))
        _, *flags = blocks("remote-write", "sh")[0].replace("9091", str(free_port())).split()
        with subprocess.Popen([tool("prometheus"), *flags], cwd=tmp_path) as agent:
            try:
                up = receiver.await_query(blocks("remote-write", "promql")[0])
            finally:
                agent.terminate()
    assert {"core", "memory"} <= {row.labels["collector"] for row in up if row.value == 1}
