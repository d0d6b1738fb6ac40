"""Prints a table of what the exporter costs, as ratios to peers measured in the same run."""

import argparse
import contextlib
import io
import tempfile
from pathlib import Path

from benchmarks import (growth, history, in_the_lab, large_server, on_this_machine, slowdown,
                        workloads)
from benchmarks.meter import Row

PARTS = {
    "pcm": in_the_lab.beside_pcm,
    "node_exporter": on_this_machine.beside_node_exporter,
    "large": large_server.with_the_defaults,
    "exposer": on_this_machine.beside_exposer,
    "slowdown": slowdown.beside_no_daemon,
    "scale": on_this_machine.at_ten_times_the_size,
    "allocations": on_this_machine.allocations,
    "growth": growth.with_size,
    "workloads": workloads.by_bpf,
    "history": history.beside_none,
    "store": history.full_store,
}


def amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def fraction(ratio: float) -> str:
    return f"1/{1 / ratio:.3g}" if 0 < ratio < 0.5 else f"{ratio:.3f}".rstrip("0").rstrip(".")


def line(row: Row) -> str:
    cells = [row.measure, amount(row.ours, row.unit), "", ""]
    if row.beside:
        cells[2:] = f"{row.beside}: {amount(row.theirs, row.unit)}", fraction(row.ours / row.theirs)
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./test cost", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")

    print("| Measure | Ours | Beside | Ratio |\n|---|---|---|---|")
    for part in parts:
        # The harness prints each server's log.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, \
                contextlib.redirect_stdout(io.StringIO()):
            rows = list(PARTS[part](Path(folder)))
        print("\n".join(map(line, rows)), flush=True)


if __name__ == "__main__":
    main()
