"""Builds a guest kernel from Debian's source, the hooks and the model, in the cache."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import TextIO

from emulator.host.edits import MissingAnchor
from emulator.host.hooks import HOOKS
from emulator.host.system import ROOT, fail, install, say

VERSIONS = list(HOOKS)
CACHE = Path(os.environ.get("LAB_CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pmu-lab").resolve()

MODEL = "arch/x86/lab"
PRISTINE = ".pristine"  # This folder of a tree keeps the hooked files as Debian ships them.
# The hooks put statements ahead of declarations, of which Linux 6.1 warns.
MAKE = ["make", "KCFLAGS=-Wno-declaration-after-statement"]


def packages_for(version: str) -> list[str]:
    return [f"linux-source-{version}", "qemu-system-x86", "busybox-static", "gcc", "libc6-dev",
            "make", "flex", "bison", "bc", "libelf-dev", "xz-utils"]


def own_files() -> dict[str, bytes]:
    """What the lab adds to a kernel tree, by its path there."""
    files = {f"{MODEL}/{path.name}": path.read_bytes()
             for path in sorted((ROOT / "model").iterdir())
             if path.suffix in (".c", ".h") or path.name == "Kbuild"}
    files["arch/x86/include/asm/lab_hooks.h"] = files.pop(f"{MODEL}/lab_hooks.h")
    files["lab.config"] = (ROOT / "kernel.config").read_bytes()
    return files


def hooked_files(tree: Path, version: str) -> dict[str, bytes]:
    """Each file that has hooks, or once had, as it should be now."""
    pristine = tree / PRISTINE
    for name in HOOKS[version]:
        if not (tree / name).exists():
            fail(f"Linux {version} has no {name}; adapt {ROOT}/host/hooks.py")
        if not (pristine / name).exists():
            write_if_changed(pristine / name, (tree / name).read_bytes())
    files = {}
    for path in filter(Path.is_file, pristine.rglob("*")):
        name, text = str(path.relative_to(pristine)), path.read_text("utf-8")
        try:
            for edit in HOOKS[version].get(name, []):
                text = edit(text)
        except MissingAnchor as error:
            fail(f"cannot hook {name} of Linux {version}: {error}; adapt {ROOT}/host/hooks.py")
        files[name] = text.encode()
    return files


def write_if_changed(path: Path, content: bytes) -> None:
    """Leaves an unchanged file alone, so that make rebuilds only what was edited."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def step(log: TextIO, folder: Path, *command: str | Path) -> None:
    if subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log,
                      stderr=log).returncode:
        lines = [line for line in Path(log.name).read_text().splitlines()
                 if not line.startswith(("  CC ", "  AR "))]
        fail(f"the kernel build failed; {log.name} ends with:\n" + "\n".join(lines[-40:]))


def build(version: str, source: Path, files: dict[str, bytes], image: Path, log: TextIO) -> None:
    tree = CACHE / f"linux-{version}-{source.stat().st_size}"
    log.truncate(0)
    if tree.exists():
        say(f"rebuilding Linux {version}")
    else:
        say(f"building Linux {version}; the first time takes about 12 minutes of CPU time")
        unpacked = CACHE / f"unpacking-{version}"
        shutil.rmtree(unpacked, ignore_errors=True)
        unpacked.mkdir()
        step(log, unpacked, "tar", "-xf", source, "--strip-components=1")
        unpacked.rename(tree)
    for name, content in (hooked_files(tree, version) | files).items():
        write_if_changed(tree / name, content)
    step(log, tree, *MAKE, "KCONFIG_ALLCONFIG=lab.config", "allnoconfig")
    step(log, tree, *MAKE, f"-j{len(os.sched_getaffinity(0))}", "vmlinux")
    step(log, tree, "strip", "-o", "vmlinux.stripped", "vmlinux")
    (tree / "vmlinux.stripped").rename(image)


def image_of(version: str) -> Path:
    """The guest kernel for the sources as they are now, built if need be.

    An image is named for its inputs and never changes, so only a build takes the lock.
    """
    source = Path(f"/usr/src/linux-source-{version}.tar.xz")
    if not source.exists() or not shutil.which("qemu-system-x86_64"):
        install(packages_for(version))
    files = own_files()
    hooks = [(ROOT / "host" / name).read_bytes() for name in ("edits.py", "hooks.py")]
    digest = hashlib.sha256(repr((source.stat().st_size, files, hooks)).encode()).hexdigest()
    image = CACHE / f"vmlinux-{version}-{digest[:16]}"
    if not image.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # The log is the lock, so a make that outlives this process still holds it.
        with open(CACHE / f"build-{version}.log", "a") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            if not image.exists():
                install(packages_for(version))
                build(version, source, files, image, log)
    return image
