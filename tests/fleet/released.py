"""The package of the latest release, made from its commit."""

import subprocess
from pathlib import Path

from harness import ROOT

COMMIT = "8590e17"


def released_deb() -> Path:
    """It takes a quarter of an hour of CPU time the first time, and is kept."""
    clone = ROOT / "build/tools" / f"release-{COMMIT}"
    if not clone.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    if not any(clone.glob("build/release/*.deb")):
        for command in (f"git checkout --quiet {COMMIT}", "cmake --preset release -DPMU_TESTS=OFF",
                        "cmake --build --preset release --target package"):
            subprocess.run(command.split(), cwd=clone, check=True)
    return next(clone.glob("build/release/*.deb"))
