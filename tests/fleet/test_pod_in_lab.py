"""The chart's pod on an emulated server, as near as one gets without a container runtime."""

import shlex

import pytest
import yaml

from fleet.service import (ESSENTIALS, await_reason, capabilities, opener_capabilities,
                           set_paranoid, true_quantities)
from fleet.tools import package, render_chart
from harness import ROOT, wait_for
from lab.guest import PORT, boot

IMAGE = "/run/image"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    with boot("icx", tmp_path_factory.mktemp("pod")) as booted:
        # The same files as the Containerfile puts in the image.
        booted.run(f"mkdir -p {IMAGE}/usr/local && "
                   f"tar -xf {package('tar.gz')} -C {IMAGE}/usr/local --strip-components=1")
        yield booted


def start_pod(guest, *settings):
    """Does what runc does: new namespaces, the image as the root, mounts, user and capabilities."""
    objects = render_chart(*settings)
    pod = objects["DaemonSet", "pmu-exporter"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    security = container["securityContext"]
    assert security["capabilities"]["drop"] == ["ALL"] and not security["privileged"]
    assert security["readOnlyRootFilesystem"] and not security["allowPrivilegeEscalation"]

    (guest.folder / "config").mkdir(exist_ok=True)
    for name, text in objects["ConfigMap", "pmu-exporter"]["data"].items():
        (guest.folder / "config" / name).write_text(text)
    sources = {volume["name"]: volume.get("hostPath", {}).get("path", f"{guest.folder}/config")
               for volume in pod["volumes"]}
    steps = [f"mount --bind {IMAGE} {IMAGE}", f"cd {IMAGE}", "mkdir -p proc sys",
             "mount -t proc proc proc", "mount -t sysfs -o ro sysfs sys",
             "mount -t tmpfs masked sys/firmware",
             "mount -t tmpfs masked sys/devices/virtual/powercap"]
    for mount in container["volumeMounts"]:
        source, target = sources[mount["name"]], f".{mount['mountPath']}"
        steps += [f"mkdir -p {source} {target}",
                  f"mount --bind {'-o ro' if mount.get('readOnly') else ''} {source} {target}"]
    # setpriv has to run inside, so its libraries are lent to the image. The exporter needs none.
    steps += ["mkdir -p usr/bin lib lib64", "cp /usr/bin/setpriv usr/bin", "mount --bind /lib lib",
              "mount --bind /lib64 lib64", f"mount -o remount,bind,ro {IMAGE}"]

    # A runtime fills the bounding set, and leaves the inheritable and ambient sets empty.
    added = "".join(f",+{name.lower()}" for name in security["capabilities"]["add"])
    entrypoint = yaml.safe_load((ROOT / "deploy/Containerfile").read_text().split("ENTRYPOINT")[1])
    steps.append("exec chroot . " + shlex.join([
        "setpriv", f"--reuid={security['runAsUser']}", f"--regid={security['runAsGroup']}",
        "--clear-groups", "--no-new-privs", f"--bounding-set=-all{added}", "--inh-caps=-all",
        *entrypoint, *container["args"]]))
    outer = guest.spawn("unshare --mount --pid --fork --kill-child --cgroup --ipc --uts "
                        f"sh -ec {shlex.quote('; '.join(steps))} 2>/run/daemon-{PORT}.log")
    for probe in "startupProbe", "readinessProbe", "livenessProbe":
        path = container[probe]["httpGet"]["path"]
        wait_for(lambda: guest.status(path) == 200, f"the {probe}", 180)
    return outer


@pytest.fixture
def pod(guest):
    started = []

    def start(paranoid, *settings):
        set_paranoid(guest, paranoid)
        started.append(start_pod(guest, *settings))
        return guest.run("pgrep -x pmu-exporter").strip()

    yield start
    print(guest.log())
    guest.run("kill $(pgrep -x pmu-exporter)")
    assert guest.end(started[0], 0) == 0


@pytest.mark.parametrize("paranoid", [2, 3])
def test_the_default_pod_counts(guest, pod, paranoid):
    server = pod(paranoid)
    assert ESSENTIALS <= true_quantities(guest)
    assert capabilities(guest, server) == {"PERFMON"}
    assert opener_capabilities(guest) == ({"PERFMON", "SYS_ADMIN"} if paranoid == 3 else None)


def test_perfmon_alone_does_at_level_2_with_a_configuration_and_the_nodes_lock(guest, pod):
    pod(2, "--set=capabilities={PERFMON},config.collectors.memory.granularity=channel")
    assert ESSENTIALS <= true_quantities(guest)
    assert guest.scrape().select("pmu_memory_read_bytes_total", controller=3, channel=10)
    holder = guest.spawn("flock --no-fork /run/pmu-exporter/yield sleep 600")
    await_reason(guest, "cache", "yielded")
    guest.end(holder)
    await_reason(guest, "cache", "ok")


def test_perfmon_alone_is_refused_at_level_3(guest, pod):
    pod(3, "--set=capabilities={PERFMON}")
    assert guest.scrape().reasons()["core"] == "permission_denied"
