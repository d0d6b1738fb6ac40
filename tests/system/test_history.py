"""The history of the real binary: its route, its command and its store."""

import csv
import http.client
import json
import signal
import subprocess
import time
import urllib.error

import pytest
from harness import ROOT, Daemon, Prometheus, free_port, run_exporter, wait_for
from harness.prometheus import tool

REPLAY = f"--replay={ROOT}/tests/recordings/icx-flops.rec"
READ = "pmu_memory_read_bytes_total"
HASHED = "$2b$04$1OOdTBUUuxuhDw0u95j3Ee3GaTVms2fTtxH2d4diE2SP4mZGDsqi2"  # Of "secret".


def points(daemon, query=""):
    return [json.loads(line) for line in daemon.get(f"/history?{query}").splitlines()]


def one_series(rows, name=READ, **labels):
    labels = labels or {"socket": "0", "technology": "ddr"}
    return [row for row in rows if row["name"] == name and labels.items() <= row["labels"].items()]


def await_samples(daemon, count):
    wait_for(lambda: len(one_series(points(daemon))) >= count, "samples", every=0.3)


@pytest.fixture(scope="module")
def daemon():
    with Daemon(REPLAY) as running:
        await_samples(running, 5)
        yield running


def test_by_default_it_has_each_second_of_what_one_cpu_can_read(daemon):
    rows = points(daemon)
    assert {row["name"] for row in rows} == {
        READ, "pmu_memory_written_bytes_total", "pmu_memory_peak_bytes_per_second",
        "pmu_energy_joules_total", "pmu_package_throttled_seconds_total", "pmu_smis_total"}
    assert all(row.keys() == {"time", "name", "labels", "value"} and row["time"] % 1 == 0
               for row in rows)
    latest = one_series(rows)[-1]
    peak = one_series(points(daemon, "step=1h"))[-1]["peak"]
    served = daemon.scrape().value(READ, **latest["labels"])
    assert 0 <= served - latest["value"] <= 1.1 * peak * (time.time() - latest["time"])


@pytest.mark.parametrize("query, cause", [
    ("from=yesterday", "from is 'yesterday'"), ("from=20&to=10", "after"), ("step=0", "step is"),
    ("format=xml", "format is 'xml'"), ("nmae[]=x", "'nmae[]'"),
    ("name[]=pmu_smi_total", "did you mean 'pmu_smis_total'")])
def test_a_bad_query_gets_400_and_the_cause(daemon, query, cause):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        daemon.get(f"/history?{query}")
    assert refusal.value.code == 400 and cause in refusal.value.read().decode()


def test_an_answer_is_streamed_and_its_connection_goes_on(daemon):
    connection = http.client.HTTPConnection(daemon.address)
    for method in "GET", "HEAD", "GET":
        connection.request(method, "/history?format=csv&step=2")
        response = connection.getresponse()
        assert response.getheader("Transfer-Encoding") == "chunked"
        assert response.read().startswith(b"time,name,labels,value,peak\n") == (method == "GET")
    with daemon.connect() as old:
        old.sendall(b"GET /history?format=openmetrics HTTP/1.0\r\n\r\n")
        assert old.makefile("rb").read().endswith(b"\n# EOF\n")


def test_the_command_asks_a_daemon(daemon):
    done = run_exporter("history", daemon.address, "--from", "-1h", "--format=csv", "--name", READ)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert len(rows) >= 20 and {row["name"] for row in rows} == {READ}
    refused = run_exporter("history", daemon.address, "--name=none")
    assert refused.returncode == 1 and "no family 'none'" in refused.stderr


def test_it_backfills_a_real_prometheus(daemon, tmp_path):
    rows = one_series(points(daemon, "step=1"))
    (tmp_path / "history.txt").write_bytes(daemon.get("/history?format=openmetrics"))
    subprocess.run([tool("promtool"), "tsdb", "create-blocks-from", "openmetrics",
                    tmp_path / "history.txt", tmp_path / "prometheus-data"], check=True)
    with Prometheus(tmp_path) as server:
        [rate] = server.query(
            f'irate({READ}{{socket="0", technology="ddr"}}[2s] @ {rows[-1]["time"]})')
    assert rate.value == pytest.approx(rows[-1]["peak"], rel=1e-5)


def test_it_outlasts_the_daemon_and_a_pause_is_a_gap(tmp_path):
    path = f"--history.path={tmp_path}/not/yet/made"
    with Daemon(REPLAY, path) as first:
        await_samples(first, 2)
        first.process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        first.process.send_signal(signal.SIGCONT)
        await_samples(first, 6)
        before = one_series(points(first, "step=1"))
    peaks = [row["peak"] for row in before if row["peak"] is not None]
    assert len(peaks) <= len(before) - 2 and max(peaks) < 1.3 * min(peaks)

    (config := tmp_path / "config.yaml").write_text("history: {path: not/yet/made}")
    down = run_exporter("history", f"--config.file={config}", "--step=1",
                        f"--web.listen-address=127.0.0.1:{free_port()}", check=True)
    assert one_series(map(json.loads, down.stdout.splitlines()))[:len(before)] == before
    with Daemon(REPLAY, path) as second:
        assert one_series(points(second, "step=1"))[:len(before)] == before
        assert second.scrape().value("pmu_history_status_info", reason="ok") == 1


def test_a_reload_adds_collectors_and_shortens_the_interval(tmp_path):
    settings = (ROOT / "tests/recordings/icx-flops.yaml").read_text()
    (config := tmp_path / "config.yaml").write_text(settings)
    with Daemon(REPLAY, f"--config.file={config}") as running:
        config.write_text(settings + "history: {interval: 100ms, add: [core, cgroup]}")
        running.process.send_signal(signal.SIGHUP)
        wait_for(lambda: len(one_series(points(running), "pmu_cpu_cycles_total",
                                        numa_node="0")) > 30,
                 "core", every=0.5)
        rows = points(running)
        config.write_text("history: {enabled: false}")
        running.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "off" in run_exporter("history", running.address).stderr, "the reload")
    assert one_series(rows, "pmu_cgroup_info", slurm_job="7")
    assert any(row["time"] % 1 for row in one_series(rows))
    assert not any(row["time"] % 1 for row in rows if row["name"] == "pmu_energy_joules_total")


def test_a_path_that_cannot_be_written_costs_no_metric(tmp_path):
    (tmp_path / "file").touch()
    with Daemon(REPLAY, f"--history.path={tmp_path}/file/history") as running:
        await_samples(running, 1)
        page = running.scrape()
        assert page.value("pmu_history_status_info", reason="failed") == 1 and page.select(READ)
        assert "only the last hour" in running.log()


def test_it_is_behind_the_same_tls_and_passwords(tmp_path):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "cert"],
                   cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "web.yaml").write_text("tls_server_config: {cert_file: cert, key_file: key}\n"
                                       f"basic_auth_users: {{ada: '{HASHED}'}}")
    trusting = {"SSL_CERT_FILE": str(tmp_path / "cert")}
    with Daemon(REPLAY, f"--web.config.file={tmp_path}/web.yaml") as running:
        url = f"https://ada:secret@{running.address}"
        wait_for(lambda: READ in run_exporter("history", url, env=trusting).stdout, "samples")
        assert "SSL_CERT_FILE" in run_exporter("history", url).stderr
        refusal = run_exporter("history", url.replace("secret", "guess"), env=trusting).stderr
    assert "401" in refusal and "guess" not in refusal
