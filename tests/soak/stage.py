"""A made-up machine with real cgroups. It changes only the files and cgroups that it has made."""

import os
import secrets
import shutil
import subprocess
from pathlib import Path
from typing import Self

from system.made_up_machine import SOFTWARE_TYPE, MadeUpMachine

PMUS = "sys/bus/event_source/devices"
RESCTRL_FILES = ("mbm_total_bytes", "mbm_local_bytes", "llc_occupancy")


def writable_cgroup() -> Path | None:
    """This process's own folder in cgroup v2, if it may make cgroups there."""
    own = [line[3:] for line in Path("/proc/self/cgroup").read_text().splitlines()
           if line.startswith("0::")]
    for mount in Path("/proc/self/mounts").read_text().splitlines():
        _, point, kind, *_ = mount.split()
        if own and kind == "cgroup2" and os.access(point + own[0], os.W_OK):
            return Path(point + own[0])
    return None


class Stage(MadeUpMachine):
    """Its core events all count the nanoseconds that a CPU, or a cgroup on it, has run."""

    def __init__(self, folder: Path, parent_cgroup: Path) -> None:
        super().__init__(folder)
        self.cgroups = parent_cgroup / f"pmu-soak-{secrets.token_hex(4)}"
        self.write(f"{PMUS}/cpu/type", SOFTWARE_TYPE)
        self.write(f"{PMUS}/cpu/format/event", "config1:0-7")
        events = ("instructions", "cpu-cycles", "ref-cycles", "cache-references", "cache-misses")
        for code, name in enumerate(events):
            self.write(f"{PMUS}/cpu/events/{name}", f"event={code}")
        self.add_memory_channels(2)
        for socket in self.sockets:
            self.set_temperature(50_000, socket)
        self.set_resctrl("", 0)
        (folder / "sys/fs/cgroup").symlink_to(self.cgroups)

    def __enter__(self) -> Self:
        self.cgroups.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        for folder, _children, _files in os.walk(self.cgroups, topdown=False):
            os.rmdir(folder)

    def run_in(self, cgroup: str, script: str = "") -> None:
        subprocess.run(["sh", "-c", f'echo $$ >"$0/cgroup.procs" && {script or ":"}',
                        self.cgroups / cgroup], check=True)

    def set_online(self, cpus: list[int]) -> None:
        """Only in the made-up sysfs: the real CPUs stay as they are."""
        self.replace("sys/devices/system/cpu/online", ",".join(map(str, cpus)))

    def resctrl_folder(self, group: str) -> str:
        return f"sys/fs/resctrl{group}/mon_data/mon_L3_00"

    def set_resctrl(self, group: str, value: object) -> None:
        for name in RESCTRL_FILES:
            self.replace(f"{self.resctrl_folder(group)}/{name}", value)

    def replace(self, path: str, value: object) -> None:
        """Nobody sees the file half written."""
        self.write("next", value)
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "next").rename(self.folder / path)

    def remove(self, path: str) -> None:
        shutil.rmtree(self.folder / path)
