"""`lab selftest` checks the lab with programs that were written for real hardware.

This is the host's side. It boots a guest for each suite, where suite.py compares a tool's readings
with the truth.
"""

import socket
import subprocess
from typing import NamedTuple

from emulator.host.boot import ARM_MACHINES, X86_MACHINES
from emulator.host.system import LAB, ROOT, TIMED_OUT


class Suite(NamedTuple):
    function: str  # This is a module of this folder, and a function in it.
    machines: list[str]
    options: list[str] = []
    not_under: str = ""  # This kernel lacks the driver.


X86 = list(X86_MACHINES)
EPYCS = ["zen3", "zen4", "zen5"]
NO_DRIVER = ["--no-uncore-driver"]

SUITES = {
    "perf": Suite("events.named", X86),
    "perf_on_arm": Suite("arm_events.named", list(ARM_MACHINES)),
    "boxes": Suite("events.boxes", X86),
    "sysfs": Suite("system.sysfs", X86),
    "multiplexed": Suite("amd_events.multiplexed", ["zen3", "zen4"]),
    # Debian's LIKWID and PCM know no later Xeons than these.
    "likwid": Suite("likwid.groups", ["icx", "clx", "hsx"], NO_DRIVER),
    "pcm_direct": Suite("pcm.direct", ["icx", "clx", "hsx", "spr"], NO_DRIVER),
    "pcm_on_perf": Suite("pcm.on_perf", ["icx", "clx"]),
    "registers": Suite("registers.channel", ["icx"], NO_DRIVER),
    "fabric_registers": Suite("registers.fabric", EPYCS, NO_DRIVER),
    "wrap": Suite("wraps.free_running", ["icx", "clx", "gnr", *EPYCS],
                  ["--near-wrap", "--wrap-after", "12"]),
    "wrap_running": Suite("wraps.running", EPYCS),
    "umc_sticks": Suite("wraps.umc_sticks", ["zen4", "zen5"], ["--no-umc-fix"], not_under="6.1"),
    "umc_goes_on": Suite("wraps.umc_goes_on", ["zen4", "zen5"], not_under="6.1"),
    "platform": Suite("system.platform", ["gnr"], ["--append", "lab.platform_socket=1"]),
    "lockdown": Suite("system.lockdown", ["icx", "zen4"], ["--lockdown"]),
    "systemd": Suite("system.systemd", ["icx", "zen4"], ["--systemd"]),
    "cgroups": Suite("system.cgroups", ["icx", "zen4"]),
    "topology": Suite("system.topology", ["icx", "zen4"],
                      ["--snc", "--cores", "4", "--threads", "1"]),
}
SUITE_NAMES = ["launcher", *SUITES]


def forwards_a_port(run: list[str]) -> bool:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = ("import socket; s = socket.create_server(('127.0.0.1', 80)); print(flush=True); "
             "c = s.accept()[0]; c.sendall(c.recv(9) * 100000); c.recv(1)")
    with subprocess.Popen([*run, "--port", f"{port}:80", "--", "python3", "-ISc", serve],
                          stdout=subprocess.PIPE) as guest:
        assert guest.stdout
        guest.stdout.readline()
        with socket.create_connection(("127.0.0.1", port), 60) as client:
            client.sendall(b"ping")
            return client.makefile("rb").read(400000) == b"ping" * 100000


def launcher_works(kernel: str) -> bool:
    run = [str(LAB), "run", "icx", "--kernel", kernel]
    echo = subprocess.run([*run, "--", "sh", "-c", "echo out; echo err >&2; exit 7"],
                          capture_output=True, text=True)
    sleep = subprocess.run([*run, "--timeout", "2", "--", "sleep", "60"], capture_output=True)
    results = {
        "output and exit status":
            (echo.returncode, echo.stdout, echo.stderr) == (7, "out\n", "err\n"),
        "time limit": sleep.returncode == TIMED_OUT,
        "--port": forwards_a_port(run)}
    for name, passed in results.items():
        print("ok  " if passed else "FAIL", "icx ", name, flush=True)
    return all(results.values())


def passes(machine: str, name: str, kernel: str, seed: int) -> bool:
    command = [str(LAB), "run", machine, "--kernel", kernel, "--seed", str(seed),
               "--timeout", "400", *SUITES[name].options,
               "--", "python3", "-BIS", f"{ROOT}/selftest/suite.py", SUITES[name].function]
    if subprocess.run(command).returncode == 0:
        return True
    print(f"trying {machine} {name} again, in case the host was busy", flush=True)
    return subprocess.run(command).returncode == 0


def main(machines: list[str], suites: list[str], kernel: str, seed: int) -> int:
    failures = []
    if "icx" in machines and "launcher" in suites and not launcher_works(kernel):
        failures.append("launcher")
    for machine in machines:
        for name, suite in SUITES.items():
            wanted = name in suites and machine in suite.machines and kernel != suite.not_under
            if wanted and not passes(machine, name, kernel, seed):
                failures.append(f"{machine} {name}")
    print("failed: " + ", ".join(failures) if failures else "all passed")
    return int(bool(failures))
