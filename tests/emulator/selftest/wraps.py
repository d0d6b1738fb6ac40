"""What the kernel's drivers make of counters that reach their end."""

from emulator.selftest.checks import report
from emulator.selftest.machine import MACHINE, MIB, msr
from emulator.selftest.perf import compare, per_port, per_socket, perf_stat


def free_running() -> None:
    """The kernel has to get the right answer across a wrap of a 32-, 36- or 48-bit counter."""
    raw = {"energy": 0x611, "IIO": 0xaa0 if MACHINE == "icx" else 0xb00}
    before = {name: msr(0, address) for name, address in raw.items()}
    rates = perf_stat(["power/energy-pkg/", "uncore_iio_free_running_0/bw_in_port0/"], 12)
    for name, address in raw.items():
        report(f"the {name} counter wrapped", msr(0, address) < before[name],
               f"from {before[name]:#x}")
    compare(rates, {"power/energy-pkg/": per_socket("package_watts"),
                    "uncore_iio_free_running/bw_in_port0/": per_port("iio_in_bytes", 0, 1 / MIB)},
            " across the wrap")
