"""TLS, passwords and crowds, with Prometheus as the client."""

import base64
import contextlib
import resource
import signal
import ssl
import subprocess
from urllib.error import HTTPError

import pytest
from harness import Daemon, Prometheus, wait_for
from harness.process import fetch

PASSWORD = "open sesame"
HASH = "$2b$04$oBHr02qJliQaSAuLjI8dSep3S9FLLRjQRSJbDzd4ldYQJq0O/ERPy"
ROUTES = ["/metrics", "/", "/-/healthy", "/-/ready"]
TLS = "tls_server_config:\n  cert_file: server.crt\n  key_file: server.key\n"


def certify(folder, name):
    """Makes a self-signed certificate, and gives it as Prometheus' tls_config has it."""
    files = {"cert_file": str(folder / f"{name}.crt"), "key_file": str(folder / f"{name}.key")}
    subprocess.run(["openssl", "req", "-x509", "-noenc", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-subj", f"/CN={name}", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-out", files["cert_file"], "-keyout",
                    files["key_file"]], check=True, capture_output=True)
    return files


def guarded(folder, web_config):
    (folder / "web.yml").write_text(web_config)
    return Daemon(f"--web.config.file={folder}/web.yml", "--log.level=debug")


def scrapers_let_in(folder, daemon, **jobs):
    configs = [Prometheus.job(daemon.port, name, **{"scheme": "https", **settings})
               for name, settings in jobs.items()]
    with Prometheus(folder, *configs, interval="3s") as prometheus:
        prometheus.await_query(f"count(up) == {len(jobs)}")
        return {sample.labels["job"]
                for sample in prometheus.await_query("pmu_exporter_build_info and on(job) up")}


def test_prometheus_scrapes_over_tls_with_a_password(tmp_path):
    authority = certify(tmp_path, "server")["cert_file"]
    trust = {"tls_config": {"ca_file": authority}}
    right = {"basic_auth": {"username": "prometheus", "password": PASSWORD}}
    wrong = {"basic_auth": {"username": "prometheus", "password": PASSWORD + "!"}}
    with guarded(tmp_path, TLS + f"basic_auth_users:\n  prometheus: {HASH}\n") as daemon:
        assert scrapers_let_in(tmp_path, daemon, right=trust | right, wrong=trust | wrong,
                               none=trust, plain=right | {"scheme": "http"}) == {"right"}
        for route in ROUTES:
            with pytest.raises(HTTPError, match="401"):
                fetch(f"https://{daemon.address}{route}",
                      tls=ssl.create_default_context(cafile=authority))
    for secret in PASSWORD, HASH, base64.b64encode(f"prometheus:{PASSWORD}".encode()).decode():
        assert secret not in daemon.log()


def test_prometheus_scrapes_with_a_client_certificate(tmp_path):
    trust = {"ca_file": certify(tmp_path, "server")["cert_file"]}
    known, stranger = certify(tmp_path, "known"), certify(tmp_path, "stranger")
    with guarded(tmp_path, TLS + "  client_auth_type: RequireAndVerifyClientCert\n"
                                 "  client_ca_file: known.crt\n") as daemon:
        assert scrapers_let_in(tmp_path, daemon, known={"tls_config": trust | known},
                               stranger={"tls_config": trust | stranger},
                               none={"tls_config": trust}) == {"known"}
        for route in ROUTES:
            with pytest.raises(OSError) as refusal:
                fetch(f"https://{daemon.address}{route}",
                      tls=ssl.create_default_context(cafile=trust["ca_file"]))
            assert not isinstance(refusal.value, HTTPError)


@pytest.mark.parametrize("signals", [True, False])
def test_a_renewed_certificate_is_taken_with_or_without_sighup(signals, tmp_path):
    def shown():
        return ssl.get_server_certificate(("127.0.0.1", daemon.port))

    certify(tmp_path, "server")
    with guarded(tmp_path, TLS) as daemon:
        old = shown()
        certify(tmp_path, "server")
        if signals:
            daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: ("reloaded" if signals else "renewed") in daemon.log(), "the renewal")
        assert old != shown() == (tmp_path / "server.crt").read_text()


def test_prometheus_scrapes_beside_1000_idle_connections(daemon, tmp_path):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 2048:
        pytest.skip("too few descriptors are allowed")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    before = daemon.scrape().value("process_open_fds")
    with contextlib.ExitStack() as stack:
        prometheus = stack.enter_context(Prometheus(tmp_path, Prometheus.job(daemon.port)))
        for _ in range(1000):
            stack.enter_context(daemon.connect())
        assert daemon.scrape().value("process_open_fds") <= before + 64
        prometheus.await_query("process_open_fds >= 64")
    wait_for(lambda: daemon.scrape().value("process_open_fds") <= before, "their descriptors")
