"""Debian's containerd and Slurm, and conda-forge's kubelet, set up inside a guest of the lab."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from fleet.tools import program
from harness import ROOT, wait_for
from lab.guest import Guest

UNPACKED = ROOT / "build/tools/guest"
NODE = "lab"
BUSYBOX = "/usr/local/bin/busybox"
BUSYBOX_IMAGE = "localhost/pmu-exporter:busybox"
POD_NETWORK = "10.88.0.0/24"

CONTAINERD_CONFIG = f"""
version = 2
root = "/run/containerd-root"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{BUSYBOX_IMAGE}"
  containerd.snapshotter = "native"
  cni = {{bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}}
"""
CNI_CONFIG = {"cniVersion": "0.4.0", "name": "pods", "plugins": [
    {"type": "ptp", "ipam": {"type": "host-local", "subnet": POD_NETWORK}}]}
KUBELET_CONFIG = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
    "staticPodPath": "/run/manifests",
    "containerRuntimeEndpoint": "/run/containerd/containerd.sock",
    "enableServer": False, "healthzPort": 0, "authorization": {"mode": "AlwaysAllow"},
    "authentication": {"webhook": {"enabled": False}}, "makeIPTablesUtilChains": False,
    "cgroupDriver": "cgroupfs", "failSwapOn": False, "localStorageCapacityIsolation": False,
    "evictionHard": {"memory.available": "1Mi"}, "resolvConf": "", "runtimeRequestTimeout": "10m"}
SLURM_CONFIG = f"""
ClusterName=lab
SlurmctldHost={NODE}(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/slurm-state
SlurmdSpoolDir=/run/slurm-spool
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MessageTimeout=100
BatchStartTimeout=300
ReturnToService=2
SlurmdParameters=config_overrides
Prolog={ROOT}/deploy/slurm/prolog
Epilog={ROOT}/deploy/slurm/epilog
NodeName={NODE} NodeAddr=127.0.0.1 CPUs=8 Features=hwperf
PartitionName=all Nodes={NODE} Default=YES State=UP
"""


def put(guest: Guest, path: str, content: str | dict[str, Any]) -> None:
    text = content if isinstance(content, str) else json.dumps(content)
    (guest.folder / "upload").write_text(text)
    guest.run(f"install -D -m 644 upload {path}")


def install_programs(guest: Guest) -> None:
    if not UNPACKED.exists():
        pytest.skip("containerd and Slurm are not unpacked; ./test fleet does that")
    guest.run(f"cd {UNPACKED.resolve()} && cp -rsn $PWD/usr/bin $PWD/usr/sbin $PWD/usr/lib /usr")


def busybox_image(folder: Path) -> Path:
    """It is made as ours is, with a script that sleeps as its program, to be the pods' sandbox."""
    programs = folder / "busybox/bin"
    programs.mkdir(parents=True)
    shutil.copy("/bin/busybox", programs)
    (programs / "pmu-exporter").write_text(f"#!{BUSYBOX} sh\nexec {BUSYBOX} sleep 3600\n")
    (programs / "pmu-exporter").chmod(0o755)
    for command in (["tar", "-czf", "busybox-x86_64.tar.gz", "busybox/bin/busybox",
                     "busybox/bin/pmu-exporter"],
                    [sys.executable, f"{ROOT}/packaging/oci_image.py", "busybox.tar", "busybox",
                     "busybox-x86_64.tar.gz"]):
        subprocess.run(command, cwd=folder, check=True)
    return folder / "busybox.tar"


def start_kubelet(guest: Guest, image: Path, *pods: dict[str, Any]) -> None:
    """A kubelet with no API server, which runs these as static pods."""
    install_programs(guest)
    put(guest, "/etc/containerd/config.toml", CONTAINERD_CONFIG)
    put(guest, "/etc/cni/net.d/pods.conflist", CNI_CONFIG)
    put(guest, "/run/kubelet.json", KUBELET_CONFIG)
    for pod in pods:
        put(guest, f"/run/manifests/{pod['metadata']['name']}.json",
            {"apiVersion": "v1", "kind": "Pod", **pod})
    guest.spawn("containerd >containerd.log 2>&1")
    wait_for(lambda: guest.attempt("test -S /run/containerd/containerd.sock").returncode == 0,
             "containerd", 300)
    for archive in image, busybox_image(guest.folder):
        guest.run(f"ctr -n k8s.io images import --snapshotter=native {archive}")
    guest.spawn(f"{Path(program('kubelet')).resolve()} --config=/run/kubelet.json "
                "--root-dir=/run/kubelet >kubelet.log 2>&1")


def start_slurm(guest: Guest) -> None:
    """One node that is its own controller. The guest must run systemd."""
    install_programs(guest)
    put(guest, "/etc/slurm/slurm.conf", SLURM_CONFIG)
    put(guest, "/etc/slurm/cgroup.conf", "CgroupPlugin=cgroup/v2\nIgnoreSystemd=yes\n")
    guest.run("cd /usr/sbin && for name in slurm*-wlm; do ln -sf $name ${name%-wlm}; done")
    # Slurm finds nothing to listen on while the guest has no address but 127.0.0.1.
    guest.run("busybox ip address add 10.9.0.1/32 dev lo")
    guest.run("mkdir -p /run/munge /run/slurm-state /run/slurm-spool /etc/munge /var/log/munge "
              "/var/lib/munge && head -c 64 /dev/urandom >/etc/munge/munge.key && munged --force")
    for name in "slurmctld", "slurmd":
        guest.run(f"systemd-run --unit={name} -p Delegate=yes {name} -D "
                  f"-L {guest.folder}/{name}.log")
    wait_for(lambda: guest.attempt("sinfo -h -o %t").stdout.strip() == "idle", "the node", 300)
