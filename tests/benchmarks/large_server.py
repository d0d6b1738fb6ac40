"""The defaults on a server of 768 threads, which this machine can only replay or imitate."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.meter import Row, cpu_milliseconds, resident_mebibytes
from benchmarks.on_this_machine import bare_reader, scraper
from harness import ROOT, Daemon
from system.made_up_machine import SOFTWARE_TYPE, MadeUpMachine

THREADS = 768
CPUS = "/sys/devices/system/cpu"
# For each default collector that reads every thread or core: its groups, and the events in one.
GROUPS = {"core": (THREADS, 5), "topdown": (THREADS, 7), "software": (THREADS, 4),
          "power": (THREADS // 2, 2), "cache": (80, 4), "io": (24, 5), "memory": (8, 4)}


def enlarged_ice_lake(file: Path) -> str:
    """Saves the recording with more cores in its second socket, and gives its flag.

    Each new thread, core and sensor has the readings of the last recorded one.
    """
    recorded = (ROOT / "tests/recordings/icx.rec").read_text().removesuffix("end\n")
    hwmon = "/sys/class/hwmon/hwmon1"

    def copies(place: str, new_place: str) -> str:
        tracks = re.findall(rf'^source "{place}".*\n(?:read .*\n)+', recorded, re.MULTILINE)
        assert tracks, place
        return "".join(tracks).replace(place, new_place)

    lines = [f"file {CPUS}/online 0-{THREADS - 1}", f"file {CPUS}/present 0-{THREADS - 1}",
             f"file /sys/devices/system/node/node1/cpulist 4-{THREADS - 1}",
             "file /sys/bus/event_source/devices/cstate_core/cpumask " +
             ",".join(map(str, range(0, THREADS, 2)))]
    sensors = ["temp1", "temp2", "temp3"]
    for cpu in range(8, THREADS):
        core = cpu // 2 - 2
        for name, value in {"physical_package_id": 1, "die_id": 1, "core_id": core}.items():
            lines.append(f"file {CPUS}/cpu{cpu}/topology/{name} {value}")
        lines += [copies(f"{pmu} 7", f"{pmu} {cpu}") for pmu in ("cpu", "software", "msr")]
        if cpu % 2 == 0:
            sensors.append(sensor := f"temp{core + 2}")
            lines += [f'file {hwmon}/{sensor}_label "Core {core}"',
                      copies("cstate_core 6", f"cstate_core {cpu}"),
                      copies(f"core_temperature 0 {hwmon}/temp3_input",
                             f"core_temperature 0 {hwmon}/{sensor}_input").replace("temp3_",
                                                                                   f"{sensor}_")]
    names = sorted(f"{sensor}_{part}" for sensor in sensors for part in ("input", "label"))
    lines.append(f"folder {hwmon} device name {' '.join(names)}")
    file.write_text(recorded + "\n".join(lines) + "\nend\n")
    return f"--replay={file}"


def memory(folder: Path) -> Iterator[Row]:
    with Daemon(enlarged_ice_lake(folder / "large.rec")) as daemon:
        for _ in range(5):
            time.sleep(1)
            page = daemon.scrape()
        assert page.value("pmu_collector_units", collector="core", state="active") == THREADS
        assert {page.reasons()[name] for name in [*GROUPS, "thermal"]} == {"ok"}
        yield Row(f"Resident memory, {THREADS} threads (replayed)", "MiB",
                  resident_mebibytes(daemon.process.pid))


def imitation(folder: Path) -> list[str]:
    """The flags of a daemon whose collectors have those groups, on made-up PMUs."""
    machine = MadeUpMachine(folder / "imitation")
    for name, (groups, _) in GROUPS.items():
        for number in range(groups // len(machine.cpus)):
            for file, value in {"type": SOFTWARE_TYPE, "format/event": "config1:0-7",
                                "cpumask": ",".join(map(str, machine.cpus))}.items():
                machine.write(f"sys/bus/event_source/devices/like_{name}_{number}/{file}", value)
    machine.write("platform.yaml", json.dumps({
        "name": "large", "title": "Large", "extends": "generic", "checked": "documents",
        "match": {"vendor": "GenuineIntel", "family": 6, "models": 1},
        "units": {f"like_{name}": {"counters": 8} for name in GROUPS}}))
    machine.write("config.yaml", json.dumps({
        "default_collectors": False, "platform_files": ["platform.yaml"],
        "sets": {f"like_{name}": {"events": [f"like_{name}/event={1 + n}/" for n in range(size)]}
                 for name, (_, size) in GROUPS.items()}}))
    return [*machine.flags, f"--config.file={machine.folder}/config.yaml"]


def scrape(folder: Path) -> Iterator[Row]:
    with Daemon(*imitation(folder)) as ours, bare_reader(*GROUPS.values()) as bare:
        counters = sum(groups * size for groups, size in GROUPS.values())
        assert ours.scrape().value("process_open_fds") > counters
        own, other = cpu_milliseconds(100, scraper(ours), bare)
    yield Row(f"CPU time a scrape, the groups of {THREADS} threads", "ms", own,
              "the bare reads", other)


def with_the_defaults(folder: Path) -> Iterator[Row]:
    yield from memory(folder)
    yield from scrape(folder)
