"""python3 deploy/grafana/generate.py [FOLDER] writes the dashboards, by default to dashboards/."""

import sys
from pathlib import Path

from accelerators import ACCELERATORS
from node import ONE_NODE
from whole_fleet import FLEET
from workloads import WORKLOADS

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("dashboards")
    for name, text in {"fleet": FLEET, "node": ONE_NODE, "accelerators": ACCELERATORS,
                       "workloads": WORKLOADS}.items():
        (folder / f"{name}.json").write_text(text, encoding="utf-8")
