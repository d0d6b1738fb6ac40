"""Who is using an emulated server, under the real kubelet and Slurm, in a real Prometheus."""

import re
import time

import pytest

from fleet.consumers import BUSYBOX, BUSYBOX_IMAGE, NODE, put, start_kubelet, start_slurm
from fleet.rules import IDLE_WATTS, watching
from fleet.service import await_reason, capabilities, opener_capabilities
from fleet.tools import package, render_chart
from harness import wait_for
from lab.guest import PORT, boot

SPIN = "while :; do :; done"


def assert_estimates_add_up(prometheus, by):
    # Rules are evaluated one by one, so the present can hold results of two evaluations.
    settled = "offset 15s"
    prometheus.await_query(f"socket:pmu_idle_power_watts:estimated {settled} == {IDLE_WATTS}", 600)
    prometheus.await_query(f"cgroup:pmu_power_watts:estimated {settled} > 1", 120)
    parts = " + ".join(f"sum by ({by}) ({rule}_watts:estimated {settled})" for rule in (
        "cgroup:pmu_power", "socket:pmu_idle_power", "socket:pmu_unattributed_power"))
    shares = prometheus.await_query(
        f'({parts}) / sum by ({by}) (socket:pmu_power_watts:sum{{domain="package"}} {settled})')
    print("estimates and idle over the measured power:", shares)
    assert [share.value for share in shares] == pytest.approx([1] * (2 if by else 1))


def busybox_pod(namespace, name, script):
    return {"metadata": {"name": name, "namespace": namespace}, "spec": {"containers": [
        {"name": "app", "image": BUSYBOX_IMAGE, "command": [BUSYBOX, "sh", "-c", script]}]}}


def rendered_pod(guest, objects):
    """A static pod can have no ConfigMap, so a folder stands in for it."""
    pod = objects["DaemonSet", "pmu-exporter"]["spec"]["template"]
    pod["metadata"] |= {"name": "pmu-exporter", "namespace": "pmu"}
    for name, text in objects["ConfigMap", "pmu-exporter"]["data"].items():
        put(guest, f"/run/config/{name}", text)
    pod["spec"]["volumes"][0] = {"name": "config", "hostPath": {"path": "/run/config"}}
    return pod


def as_the_operator_scrapes(monitor):
    def snake_case(rules):
        return [{re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", key): value
                 for key, value in rule.items()} for rule in rules]

    [endpoint] = monitor["spec"]["podMetricsEndpoints"]
    known = {"namespace": "pmu", "pod": "pmu-exporter", "container": "pmu-exporter",
             "__meta_kubernetes_pod_node_name": NODE}
    return {"relabel_configs": [*({"target_label": label, "replacement": value}
                                  for label, value in known.items()),
                                *snake_case(endpoint["relabelings"])],
            "metric_relabel_configs": snake_case(endpoint["metricRelabelings"])}


def test_the_charts_pod_runs_from_the_image_and_names_its_neighbours(tmp_path):
    objects = render_chart("--set=config.collectors.cgroup.enabled=true,podMonitor.enabled=true")
    with boot("icx", tmp_path) as guest:
        guest.run("mkdir -p /sys/fs/cgroup/system.slice/cron.service")
        start_kubelet(guest, package("oci.tar"), rendered_pod(guest, objects),
                      busybox_pod("shop", "busy", SPIN),
                      busybox_pod("bank", "idle", f"{BUSYBOX} sleep 3600"))
        server = wait_for(lambda: time.sleep(5) or guest.attempt("pgrep -x pmu-exporter").stdout,
                          "the pod", 1200).strip()
        address = re.search(r"10\.88\.0\.\d+(?=\n\s*/32 host)",
                            guest.read(f"/proc/{server}/net/fib_trie"))[0]
        guest.spawn(f"busybox nc -ll -p {PORT} -e busybox nc {address} {PORT}")

        with watching(guest, tmp_path, **as_the_operator_scrapes(
                objects["PodMonitor", "pmu-exporter"])) as prometheus:
            [busiest] = prometheus.await_query(
                "topk(1, sum by (node, namespace, pod) (cgroup:pmu_cycles:rate2m)) "
                'and on () count(pmu_cgroup_info{pod!=""} offset 1m) == 3', 600)
            assert busiest.labels == {"node": NODE, "namespace": "shop", "pod": f"busy-{NODE}"}
            assert {(row.labels.get("namespace"), row.labels.get("pod"), row.labels["kind"])
                    for row in prometheus.query("pmu_cgroup_info")} == {
                ("shop", f"busy-{NODE}", "pod"), ("bank", f"idle-{NODE}", "pod"),
                ("pmu", f"pmu-exporter-{NODE}", "pod"), (None, None, "service")}
            assert_estimates_add_up(prometheus, "")

        assert capabilities(guest, server) == {"PERFMON"}
        assert opener_capabilities(guest) == {"PERFMON", "BPF"}
        options = {words[4]: words[5].split(",") for words in
                   map(str.split, guest.read(f"/proc/{server}/mountinfo").splitlines())}
        for path in "/host/sys", "/host/sys/fs/cgroup", "/host/sys/kernel/debug":
            assert "ro" in options[path], path


def test_two_slurm_jobs_are_told_apart_and_a_third_takes_the_counters(tmp_path):
    def submit(script, *options):
        return guest.run(f"sbatch --parsable -o /dev/null {' '.join(options)} "
                         f"--wrap '{script}'").strip()

    with boot("spr", tmp_path, "--systemd") as guest:
        (tmp_path / "config.yaml").write_text(
            "collectors: {cgroup: {enabled: true, granularity: socket}}")
        guest.run(f"dpkg -i {package('deb')} && cp config.yaml /etc/pmu-exporter/pmu-exporter.yaml "
                  "&& systemctl restart pmu-exporter")
        start_slurm(guest)
        busy, idle = submit(SPIN), submit("sleep 3600")

        with watching(guest, tmp_path) as prometheus:
            query = 'sum by (slurm_job) (cgroup:pmu_cpu_seconds:rate2m{kind="slurm_job"})'
            prometheus.await_query(f"count({query.replace('})', '} offset 1m)')}) == 2", 600)
            cpus = {row.labels["slurm_job"]: row.value for row in prometheus.query(query)}
            print("CPUs in use by each job:", cpus)
            assert cpus[busy] > 0.8 and cpus[idle] < 0.05
            assert_estimates_add_up(prometheus, "socket")

        server = guest.run("systemctl show -P MainPID pmu-exporter").strip()
        assert capabilities(guest, server) == {"PERFMON"}
        assert opener_capabilities(guest) == {"PERFMON", "BPF"}

        guest.run(f"scancel {busy}")
        profiled = submit("sleep 3600", "--constraint=hwperf")
        await_reason(guest, "cgroup", "yielded")
        guest.run(f"scancel {profiled}")
        await_reason(guest, "cgroup", "ok")
        assert guest.scrape().select("pmu_cgroup_info", slurm_job=busy)
