"""The packages under test, and the programs that consume what is shipped."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import pytest
import yaml

from harness import EXPORTER, ROOT

CHART = ROOT / "deploy/helm/pmu-exporter"


def package(ending: str, name: str = "pmu-exporter") -> Path:
    """The one in $PMU_PACKAGES, or else beside the binary."""
    folder = Path(os.environ.get("PMU_PACKAGES", EXPORTER.parent)).resolve()
    found = list(folder.glob(f"{name}[-_][0-9]*.{ending}"))
    assert len(found) == 1, f"wanted one .{ending} in {folder}; build the target `package`"
    return found[0]


def program(name: str) -> str:
    """From the PATH, or where ./test puts conda-forge's programs."""
    found = shutil.which(name) or shutil.which(name, path=ROOT / "build/tools/conda/bin")
    if not found:
        pytest.skip(f"{name} is not installed")
    return found


def output(name: str, *arguments: str | Path, **options: Any) -> str:
    """What a program prints. It must succeed."""
    run = subprocess.run([program(name), *arguments], capture_output=True, text=True, **options)
    assert run.returncode == 0, run.stdout + run.stderr
    return str(run.stdout)


def render_chart(*settings: str) -> dict[tuple[str, str], Any]:
    """The chart's objects, by kind and name."""
    text = output("helm", "template", "pmu-exporter", CHART, *settings)
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text)}
