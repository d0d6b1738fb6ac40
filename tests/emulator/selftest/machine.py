"""The emulated machine as a suite sees it from inside: its truth, files and registers."""

import ctypes
import mmap
import os
import subprocess
from collections.abc import Callable

DEBUGFS = "/sys/kernel/debug/lab/"
PMUS = "/sys/bus/event_source/devices/"
MACHINE = os.environ["LAB_MACHINE"]
AMD = MACHINE.startswith("zen")
MIB = 2 ** 20


def read(path: str) -> str:
    with open(path) as file:
        return file.read().strip()


def write(path: str, text: str) -> None:
    with open(path, "w") as file:
        file.write(text)


def output(*command: str, env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          env=os.environ | (env or {})).stdout


def read_facts() -> dict[str, list[tuple[int, str, float]]]:
    facts: dict[str, list[tuple[int, str, float]]] = {}
    for line in read(DEBUGFS + "truth").splitlines():
        quantity, socket, index, value = line.split()
        facts.setdefault(quantity, []).append((int(socket), index, float(value)))
    return facts


FACTS = read_facts()


def truth(name: str, socket: int | None = None, index: int | str | None = None) -> float:
    """The sum of the matching lines of the truth file."""
    return sum(value for s, i, value in FACTS[name]
               if socket in (None, s) and (index is None or (i + ".").startswith(f"{index}.")))


def rate_of(unit: str, socket: int, box: int, control: int) -> int:
    write(DEBUGFS + "rate", f"{unit} {socket} {box} {control:#x}")
    return int(read(DEBUGFS + "rate"))


def socket_of(cpu: int) -> int:
    return next(socket for socket, index, _ in FACTS["cycles"] if index == str(cpu))


def address_of(page: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(page))


def machine_code(code: str) -> Callable[..., int]:
    """A function of one or two integers, from its instructions in hexadecimal."""
    page = mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
    page.write(bytes.fromhex(code))
    signature = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_uint64, ctypes.c_uint64)

    def call(a: int, b: int = 0) -> int:
        return int(signature(address_of(page))(a, b))
    return call


def msr(cpu: int, address: int) -> int:
    with open(f"/dev/cpu/{cpu}/msr", "rb", buffering=0) as file:
        return int.from_bytes(os.pread(file.fileno(), 8, address), "little")
