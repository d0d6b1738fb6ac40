"""The Helm chart, with helm and a real API server, and the compose file with docker-compose."""

import contextlib
import json
import secrets
import ssl
import subprocess

import pytest
import yaml

from fleet.tools import CHART, output, program, render_chart
from harness import ROOT, free_port, run_exporter
from harness.process import Server, fetch
from harness.prometheus import tool

EVERYTHING = ["--set=podMonitor.enabled=true,rules.enabled=true,dashboards.enabled=true"]
DAEMON_SET = ("DaemonSet", "pmu-exporter")


class Etcd(Server):
    def __init__(self, folder):
        port = free_port()
        clients, peers = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{free_port()}"
        super().__init__([program("etcd"), f"--data-dir={folder}/etcd", "--log-level=error",
                          f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}",
                          f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
                          f"--initial-cluster=default={peers}", "--unsafe-no-fsync"], port)

    def is_ready(self):
        return bool(fetch(f"http://{self.address}/health"))


class ApiServer(Server):
    def __init__(self, folder, etcd):
        port, self.token = free_port(), secrets.token_hex()
        key, self.certificate = folder / "key", folder / "certificate"
        output("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
               "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate)
        (folder / "tokens").write_text(f"{self.token},admin,1,system:masters")
        self.flag = f"--kubeconfig={folder}/kubeconfig"
        (folder / "kubeconfig").write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": f"https://127.0.0.1:{port}", "certificate-authority": "certificate"}}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))
        super().__init__([
            program("kube-apiserver"), "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none", f"--secure-port={port}",
            f"--etcd-servers=http://{etcd.address}", f"--tls-cert-file={self.certificate}",
            f"--tls-private-key-file={key}", f"--token-auth-file={folder}/tokens",
            f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.0.0.0/24",
            "--disable-admission-plugins=ServiceAccount", "--allow-privileged=false"], port)

    def is_ready(self):
        return bool(fetch(f"https://{self.address}/readyz",
                          {"Authorization": f"Bearer {self.token}"},
                          ssl.create_default_context(cafile=self.certificate)))

    def create(self, content, *flags):
        return subprocess.run([program("kubectl"), self.flag, "create", "--validate=strict", "-f-",
                               *flags], input=json.dumps(content), capture_output=True, text=True)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with contextlib.ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("KUBECACHEDIR", f"{folder}/cache")
        etcd = stack.enter_context(Etcd(folder))
        yield stack.enter_context(ApiServer(folder, etcd))


@pytest.mark.parametrize("settings", [[], EVERYTHING])
def test_helm_lint_passes(settings):
    assert "0 chart(s) failed" in output("helm", "lint", "--strict", CHART, *settings)


def test_the_chart_has_the_exporters_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert run_exporter("--version").stdout.split()[1] == chart["appVersion"]


def test_a_misspelt_value_is_refused():
    run = subprocess.run([program("helm"), "template", CHART, "--set=podmonitor.enabled=true"],
                         capture_output=True, text=True)
    assert run.returncode != 0 and "podmonitor" in run.stderr


def test_an_api_server_accepts_the_install_and_an_upgrade(cluster):
    def stored(kind):
        return json.loads(output("kubectl", cluster.flag, "get", kind, "-n", "pmu", "-ojson",
                                 "-lapp.kubernetes.io/name=pmu-exporter"))["items"]

    helm = [cluster.flag, "pmu-exporter", CHART, "--namespace=pmu"]
    output("helm", "install", *helm, "--create-namespace")
    [before] = stored("daemonsets")
    output("helm", "upgrade", *helm, "--set=dashboards.enabled=true,config.log.level=debug")
    [after] = stored("daemonsets")
    assert after["spec"]["template"] != before["spec"]["template"], "the pods would not restart"
    assert len(stored("configmaps")) == 2


@pytest.mark.parametrize("level, admitted", [("privileged", True), ("baseline", False)])
def test_the_pod_needs_the_level_privileged_without_being_privileged(cluster, level, admitted):
    assert cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": level, "labels": {"pod-security.kubernetes.io/enforce": level}}}).returncode == 0
    template = render_chart()[DAEMON_SET]["spec"]["template"]
    template["metadata"]["name"] = "pod"
    run = cluster.create({"apiVersion": "v1", "kind": "Pod", **template}, f"--namespace={level}")
    assert (run.returncode == 0) == admitted, run.stderr
    assert admitted or "PERFMON" in run.stderr


def test_the_packaged_chart_holds_the_rules_and_dashboards(tmp_path):
    output("helm", "package", CHART, f"--destination={tmp_path}")
    text = output("helm", "template", "pmu-exporter", *tmp_path.glob("*.tgz"), *EVERYTHING)
    objects = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text)}
    assert objects["PrometheusRule", "pmu-exporter"]["spec"]["groups"] == [
        group for name in ("rules.yaml", "alerts.yaml")
        for group in yaml.safe_load((ROOT / "deploy/prometheus" / name).read_text())["groups"]]
    assert objects["ConfigMap", "pmu-exporter-dashboards"]["data"] == {
        f"pmu-{file.name}": file.read_text()
        for file in (ROOT / "deploy/grafana/dashboards").iterdir()}

    monitor = objects["PodMonitor", "pmu-exporter"]["spec"]
    pod = objects[DAEMON_SET]["spec"]["template"]
    [port] = pod["spec"]["containers"][0]["ports"]
    assert monitor["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert monitor["podMetricsEndpoints"][0]["port"] == port["name"]


def test_the_compose_file_is_valid_and_mounts_what_exists():
    folder = ROOT / "deploy/compose"
    services = json.loads(output("docker-compose", "-f", folder / "compose.yaml", "config",
                                 "--format=json"))["services"]
    assert services.keys() == {"exporter", "prometheus", "grafana"}
    for service in services.values():
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    for volume in services["prometheus"]["volumes"] + services["grafana"]["volumes"]:
        assert volume["type"] == "volume" or (folder / volume["source"]).exists(), volume
    build = services["exporter"]["build"]
    assert (folder / build["context"] / build["dockerfile"]).is_file()
    assert "2 rule files found" in output(tool("promtool"), "check", "config",
                                          folder / "prometheus.yaml")


def test_a_runbook_address_makes_each_annotation_a_link():
    text = output("helm", "template", "pmu-exporter", CHART, "--set=rules.enabled=true",
                  "--set=rules.runbookUrl=https://wiki.example.org/pmu",
                  "--show-only=templates/rules.yaml")
    alerts = yaml.safe_load(text)["spec"]["groups"][-1]["rules"]
    assert [alert["annotations"]["runbook_url"] for alert in alerts] == [
        f"https://wiki.example.org/pmu#{alert['alert'].lower()}" for alert in alerts]
