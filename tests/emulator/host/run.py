"""`lab run`: starts QEMU, and carries the command's output, status and ports to the host."""

import contextlib
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from argparse import Namespace
from pathlib import Path

from emulator.guest.relay import Relay
from emulator.host import kernel
from emulator.host.boot import ARM_MACHINES, initramfs, kernel_for, qemu_command
from emulator.host.system import LAB_FAILED, TIMED_OUT, fail, say


def start_relay(channel: socket.socket, ports: list[str]) -> None:
    listeners = {}
    for port in ports:
        on_host, _, in_guest = port.partition(":")
        try:
            listeners[socket.create_server(("127.0.0.1", int(on_host)))] = int(in_guest or on_host)
        except (OSError, ValueError) as error:
            fail(f"--port {port}: {error}")

    def carry() -> None:
        with contextlib.suppress(OSError):  # The guest has gone.
            Relay(channel.fileno(), listeners).run()

    threading.Thread(target=carry, daemon=True).start()


def stream(ours: dict[str, socket.socket], seconds: float) -> tuple[int, str | None]:
    """Copies the guest's output until it reports a status, dies or runs out of time."""
    deadline = time.monotonic() + seconds
    sinks = {ours["out"]: sys.stdout.buffer, ours["err"]: sys.stderr.buffer}
    while (left := deadline - time.monotonic()) > 0:
        ready = select.select([*sinks, ours["status"]], [], [], left)[0]
        if ready == [ours["status"]]:
            with contextlib.suppress(OSError, ValueError):
                return int(ours["status"].recv(16)), None
            return LAB_FAILED, "the guest stopped before the command ended"
        for source in sinks.keys() & ready:
            data = b""
            with contextlib.suppress(ConnectionResetError):
                data = source.recv(65536)
            sinks[source].write(data)
            sinks[source].flush()
            if not data:
                del sinks[source]
    return TIMED_OUT, f"timed out after {seconds:g} seconds"


def show_logs(scratch: Path, everything: bool, failed: bool) -> None:
    console = (scratch / "console").read_text(errors="replace").splitlines()
    if everything or failed:
        lines = (scratch / "qemu").read_text().splitlines() + console[0 if everything else -40:]
    else:
        lines = [line for line in console if "] lab: " in line]
    sys.stderr.writelines(line + "\n" for line in lines)


def run(args: Namespace) -> int:
    if not args.command:
        fail("no command; put it after --")
    if args.snc and args.cores % 2:
        fail("--snc needs an even number of cores")
    if args.machine in ARM_MACHINES:
        args.threads = 1
        for option in "systemd", "no_uncore_driver", "near_wrap", "snc":
            if getattr(args, option):
                fail(f"{args.machine} has no --{option.replace('_', '-')}")
    image = kernel.image_of(kernel_for(args.machine, args.kernel))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    ours, theirs = {}, {}
    for name in ("out", "err", "status", "relay"):
        ours[name], theirs[name] = socket.socketpair()
    if args.port:
        start_relay(ours["relay"], args.port)

    with tempfile.TemporaryDirectory(prefix="lab-") as folder:
        scratch = Path(folder)
        (scratch / "initramfs").write_bytes(initramfs(args))
        (scratch / "console").touch()
        with open(scratch / "qemu", "w") as log:
            qemu = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *qemu_command(args, image, scratch, theirs)],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                pass_fds=[end.fileno() for end in theirs.values()])
        for end in theirs.values():
            end.close()
        try:
            status, problem = stream(ours, args.timeout)
        finally:
            qemu.kill()
            qemu.wait()
        show_logs(scratch, args.console, failed=bool(problem))
    if problem:
        say(problem)
    return status
