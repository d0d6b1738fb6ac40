"""A Prometheus on this machine that scrapes a guest of the lab, with our rules."""

import re
from pathlib import Path
from typing import Any

import yaml

from harness import ROOT, Prometheus
from lab.guest import Guest

WINDOW = 40
IDLE_WATTS = 50


def watching(guest: Guest, folder: Path, **job: Any) -> Prometheus:
    """A Prometheus with our rules. The lab's power never changes, so its idle part is given."""
    rules = yaml.safe_load(re.sub(r"\b2m\b", f"{WINDOW}s",
                                  (ROOT / "deploy/prometheus/rules.yaml").read_text()))
    rules["groups"].append({"name": "own", "rules": [
        {"record": "socket:pmu_idle_power_watts:known",
         "expr": f"0 * socket:pmu_package_power_watts:steady + {IDLE_WATTS}"}]})
    (folder / "rules.yaml").write_text(yaml.safe_dump(rules))
    return Prometheus(folder, Prometheus.job(guest.port, **job), interval="10s",
                      rule_files=[folder / "rules.yaml"])
