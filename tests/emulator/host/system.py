"""The lab's place on the host: its folder, its messages and the Debian packages that it needs."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
LAB = ROOT / "lab"

TIMED_OUT, LAB_FAILED = 124, 125


def say(message: str) -> None:
    print(f"lab: {message}", file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    say(message)
    sys.exit(LAB_FAILED)


def installed(package: str) -> bool:
    query = subprocess.run(["dpkg-query", "-Wf", "${db:Status-Status}", package],
                           capture_output=True)
    return query.stdout == b"installed"


def install(packages: list[str]) -> None:
    missing = [package for package in packages if not installed(package)]
    if not missing:
        return
    say("installing " + " ".join(missing))
    apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive",
           "apt-get", "-o", "DPkg::Lock::Timeout=300"]
    # An update fails at once if another is running, and the lists may be good enough as they are.
    subprocess.run([*apt, "update"], stdout=sys.stderr)
    if subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing],
                      stdout=sys.stderr).returncode:
        fail("could not install " + " ".join(missing))
