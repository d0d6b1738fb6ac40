"""The .deb, the RPM and the tarball, unpacked outside the checkout."""

import os
import re
import shutil

import pytest

from fleet.tools import output, package
from harness import ROOT, Daemon

REPLAY = f"--replay={ROOT}/tests/recordings/icx.rec"


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory):
    """For each kind of package, the folder that holds its bin/, lib/ and share/."""
    deb, rpm, tarball = (tmp_path_factory.mktemp(kind) for kind in ("deb", "rpm", "tarball"))
    output("dpkg-deb", "--extract", package("deb"), deb)
    output("rpm", "--install", "--nodeps", "--noscripts", f"--dbpath={rpm}/db", "--badreloc",
           f"--relocate=/={rpm}", package("rpm"))
    output("tar", "--extract", "--strip-components=1", "-f", package("tar.gz"), "-C", tarball)
    return {"deb": deb / "usr", "rpm": rpm / "usr", "tarball": tarball}


@pytest.mark.parametrize("kind", ["deb", "rpm", "tarball"])
def test_it_is_complete_and_serves(prefixes, kind, tmp_path):
    prefix = prefixes[kind]
    for path in ["lib/systemd/system/pmu-exporter.socket", "share/man/man1/pmu-exporter.1.gz",
                 "share/bash-completion/completions/pmu-exporter",
                 "share/pmu-exporter/slurm/prolog", "share/pmu-exporter/prometheus/alerts.yaml",
                 "share/doc/pmu-exporter/docs/runbook.md",
                 "share/pmu-exporter/grafana/dashboards/fleet.json"]:
        assert (prefix / path).is_file(), path
    installed = "/usr/local" if kind == "tarball" else "/usr"
    assert (f"ExecStart={installed}/bin/pmu-exporter " in
            (prefix / "lib/systemd/system/pmu-exporter.service").read_text())
    with Daemon(REPLAY, binary=prefix / "bin/pmu-exporter", cwd=tmp_path) as daemon:
        assert daemon.scrape().value("pmu_collector_up", collector="memory") == 1
        assert b"Dygraph" in daemon.get("/-/dygraph.min.js")


@pytest.mark.parametrize("kind", ["rpm", "tarball"])
def test_the_binary_needs_no_library(prefixes, kind):
    headers = output("readelf", "--wide", "--program-headers", "--dynamic", "--version-info",
                     prefixes[kind] / "bin/pmu-exporter")
    assert not re.search("INTERP|NEEDED|GLIBC_", headers)
    assert "Position-Independent Executable" in headers and "GNU_RELRO" in headers


def test_the_static_binary_looks_up_names_and_speaks_tls(prefixes, tmp_path):
    output("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost",
           "-keyout", "key", "-out", "cert", cwd=tmp_path)
    (tmp_path / "web.yaml").write_text("tls_server_config: {cert_file: cert, key_file: key}")
    with Daemon(REPLAY, "--web.listen-address=localhost:0",
                f"--web.config.file={tmp_path}/web.yaml",
                binary=prefixes["tarball"] / "bin/pmu-exporter") as daemon:
        reply = output("openssl", "s_client", "-quiet", "-connect", daemon.address,
                       input="GET /metrics HTTP/1.0\r\n\r\n")
        with open(f"/proc/{daemon.process.pid}/maps") as maps:
            assert ".so" not in maps.read()
    assert "pmu_exporter_build_info{" in reply


def test_the_rpm_keeps_configuration_and_asks_only_for_systemd():
    flags = output("rpm", "-qp", "--queryformat=[%{FILEFLAGS:fflags} %{FILENAMES}\n]",
                   package("rpm"))
    assert [line for line in flags.splitlines() if " /etc/" in line and line[0] != " "] == [
        "cn /etc/default/pmu-exporter", "cn /etc/pmu-exporter/pmu-exporter.yaml"]
    required = output("rpm", "-qp", "--requires", package("rpm")).splitlines()
    assert {name for name in required if not name.startswith("rpmlib(")} == {"/bin/sh", "systemd"}


@pytest.mark.parametrize("name", ["pmu-exporter", "pmu-exporter-events"])
def test_lintian_finds_no_error(name):
    print(output("lintian", "--fail-on=error", "--no-override", package("deb", name)))


def test_the_tarball_and_the_rpm_of_events_have_the_vendors_names(prefixes):
    env = {name: value for name, value in os.environ.items() if name != "PMU_EXPORTER_EVENTS"}
    assert "cpu/config=0x20d1/" in output(prefixes["tarball"] / "bin/pmu-exporter", "events",
                                          REPLAY, "MEM_LOAD_RETIRED.L3_MISS", env=env)
    assert "/usr/share/pmu-exporter/events/x86/mapfile.csv" in output(
        "rpm", "-qpl", package("rpm", "pmu-exporter-events"))


def test_the_man_page_has_every_command_and_flag(prefixes):
    binary, page = (prefixes["deb"] / path
                    for path in ("bin/pmu-exporter", "share/man/man1/pmu-exporter.1.gz"))
    text = output("man", "--local-file", page, env=os.environ | {"MANWIDTH": "999", "LC_ALL": "C"})
    overview = output(binary, "--help")
    commands = re.findall(r"^  (\w+) ", overview.split("Subcommands:")[1].split("\n\n")[0], re.M)
    assert "record" in commands
    for help_text in [overview, *(output(binary, command, "--help") for command in commands)]:
        for flag in re.findall(r"^  \S*?(--[a-z.-]+)", help_text, re.MULTILINE):
            assert flag in text


@pytest.mark.parametrize("typed, offered", [
    ("rec", "record"), ("--web.sy", "--web.systemd-socket"), ("record --dur", "--duration"),
    ("check --no-collector.mem", "--no-collector.memory"), ("--backend =", "perf direct"),
    ("--log.level = w", "warn"), ("--log.format j", "json"), ("--config.file rec", ""),
    ("yield -- --ver", "")])
def test_bash_completes(prefixes, typed, offered):
    prefix = prefixes["deb"]
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pmu_exporter "$1"; '
              'echo "${COMPREPLY[*]}"')
    assert output("bash", "-c", script, prefix / "share/bash-completion/completions/pmu-exporter",
                  prefix / "bin/pmu-exporter", *typed.split()) == offered + "\n"


def exposure(prefix, folder, *drop_ins):
    """systemd-analyze's score. It reads the drop-ins beside the unit."""
    (folder / "pmu-exporter.service.d").mkdir(parents=True)
    for name in "service", "socket":
        unit = f"pmu-exporter.{name}"
        (folder / unit).write_text((prefix / "lib/systemd/system" / unit).read_text())
    for name in drop_ins:
        (folder / f"pmu-exporter.service.d/{name}").symlink_to(ROOT / "systemd/drop-ins" / name)
    report = output("systemd-analyze", "security", "--offline=true",
                    folder / "pmu-exporter.service")
    return re.search(r"Overall exposure level.*: (\d+\.\d)", report)[1]


def test_the_documented_exposure_is_what_systemd_says(prefixes, tmp_path):
    alone = exposure(prefixes["deb"], tmp_path / "alone")
    assert float(alone) <= 2.0
    scores = {"none": alone} | {
        file.name: exposure(prefixes["deb"], tmp_path / file.name, *{"sys-admin.conf", file.name})
        for file in (ROOT / "systemd/drop-ins").iterdir()}
    documented = re.findall(r"^\| `?([\w.-]+)`? \|.*\| (\d\.\d) \|$",
                            (ROOT / "docs/systemd.md").read_text(), re.MULTILINE)
    assert dict(documented) == scores


def test_the_tarballs_dashboards_are_where_its_provider_looks(prefixes):
    provider = (prefixes["tarball"] / "share/pmu-exporter/grafana/provider.yaml").read_text()
    assert "/usr/local/share/pmu-exporter/grafana/dashboards" in provider


def test_a_clone_builds_installs_and_serves(tmp_path):
    output("git", "clone", "--quiet", f"file://{ROOT}", tmp_path / "clone")
    options = {"cwd": tmp_path / "clone"}
    output("cmake", "--preset", "release", "-DPMU_TESTS=OFF", **options)
    output("cmake", "--build", "--preset", "release", **options)
    output("cmake", "--install", "build/release", "--prefix", tmp_path / "prefix", **options)
    shutil.rmtree(tmp_path / "clone")
    with Daemon(REPLAY, binary=tmp_path / "prefix/bin/pmu-exporter", cwd=tmp_path) as daemon:
        assert daemon.scrape().value("pmu_collector_up", collector="memory") == 1
