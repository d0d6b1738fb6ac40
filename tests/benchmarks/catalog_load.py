"""Sets the cost of Intel's whole Sapphire Rapids catalog beside that of `perf list`.

Run it from the top folder:  PYTHONPATH=tests python3 tests/benchmarks/catalog_load.py
It needs perf, the release build (or $PMU_EXPORTER), and the shared corpus.
"""

import json
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import EXPORTER, Daemon
from harness.corpus import CORPUS
from lab.guest import SYSFS_DUMPS

RUNS = 21
CATALOG = f"--catalog={CORPUS}/perfmon"
METRICS = ["cpi", "memory_bandwidth_total", "llc_demand_data_read_miss_latency",
           "upi_data_transmit_bw", "Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"]
NO_SUCH_PMU = "32000"


def copy_machine(folder: Path) -> list[str]:
    """The lab's Sapphire Rapids as files. Its PMUs have a type that this kernel does not know."""
    for line in (SYSFS_DUMPS / "spr.txt").read_text().splitlines():
        path, _, text = line.partition("\t")
        file = folder / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as out:
            print(NO_SUCH_PMU if file.name == "type" else text, file=out)
    return [f"--path.sysfs={folder}/sys", f"--path.procfs={folder}/proc"]


def cpu_milliseconds(command: list[str]) -> float:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    return 1000 * float(usage.ru_utime + usage.ru_stime)


def compare_time(machine: list[str]) -> None:
    # With the plan made, stat finds that it can open nothing, and ends.
    stat = [str(EXPORTER), "stat", *machine, CATALOG, "-m", ",".join(METRICS)]
    said = subprocess.run(stat, capture_output=True, text=True).stderr
    assert "nothing can be counted" in said and "unknown" not in said, said
    start_only = [str(EXPORTER), "stat", *machine, "-e", "uncore_pcu/event=1/"]
    runs = [list(map(cpu_milliseconds, (stat, start_only, ["perf", "list"]))) for _ in range(RUNS)]
    whole, start, perfs = (statistics.median(times) for times in zip(*runs))
    print(f"CPU time, median of {RUNS}: perf list {perfs:.1f} ms; "
          f"our whole process {whole:.1f} ms, ratio {whole / perfs:.2f}; "
          f"of that, to load and plan {whole - start:.1f} ms, ratio {(whole - start) / perfs:.2f}")


def compare_lookup(machine: list[str]) -> None:
    """It needs the build target `events`."""
    os.environ.pop("PMU_EXPORTER_EVENTS")
    ours = [str(EXPORTER), "events", *machine, "MEM_LOAD_RETIRED.L3_MISS"]
    assert "config=0x20d1" in subprocess.check_output(ours, text=True)
    start_only = [str(EXPORTER), "stat", *machine, "-e", "uncore_pcu/event=1/"]
    runs = [list(map(cpu_milliseconds, (ours, start_only, ["perf", "list"]))) for _ in range(RUNS)]
    whole, start, perfs = (statistics.median(times) for times in zip(*runs))
    print(f"One name in the installed catalog: perf list {perfs:.1f} ms; our whole process "
          f"{whole:.1f} ms, ratio {whole / perfs:.2f}; of that, the catalog {whole - start:.1f} ms")


def heap_kibibytes(folder: Path, the_set: dict[str, list[str]], *flags: str) -> int:
    (folder / "config.yaml").write_text(json.dumps({"sets": {"mine": the_set}}))
    with Daemon(f"--config.file={folder}/config.yaml", "--collector.disable-defaults",
                "--log.level=error", *flags) as daemon:
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.findall(r"RssAnon:\s*(\d+)", status)[0])


def compare_memory(folder: Path, machine: list[str]) -> None:
    raw = heap_kibibytes(folder, {"events": ["uncore_imc/event=0x05,umask=0xcf/"]}, *machine)
    named = heap_kibibytes(folder, {"events": ["UNC_M_CAS_COUNT.RD"]}, CATALOG, *machine)
    print(f"The daemon's anonymous memory for one event: by its code {raw} KiB, "
          f"by its name in the catalog {named} KiB, ratio {named / raw:.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        machine = copy_machine(Path(name))
        compare_time(machine)
        compare_memory(Path(name), machine)
        compare_lookup(machine)


if __name__ == "__main__":
    main()
