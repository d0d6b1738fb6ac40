"""LIKWID's own groups, through MSRs, PCI configuration space and /dev/mem."""

import csv
import re
from collections.abc import Callable

from emulator.selftest.checks import RATE, RATIO, check
from emulator.selftest.machine import MACHINE, output, rate_of, truth

# Each counter or metric has a value for CPU 0 and one for CPU 4, which is on the other socket.
Rows = dict[str, list[float]]


def measure(events: str, seconds: int = 4) -> Rows:
    # Without its (slower) access daemon, LIKWID looks at one PCI bus in each socket.
    daemon = (MACHINE, events) == ("clx", "UPI")
    text = output("likwid-perfctr", "-M", str(int(daemon)), "-f", "-C", "0,4", "-O", "-g", events,
                  "-S", f"{seconds * (3 if daemon else 1)}s")
    rows: Rows = {}
    for row in csv.reader(text.splitlines()):
        if len(row) > 3 and re.fullmatch(r"[A-Z][A-Z0-9]+", row[1]):
            row = row[1:]
        try:
            rows.setdefault(" ".join(row[0].split()), [float(row[1]), float(row[2])])
        except (ValueError, IndexError):
            pass
    if not rows:
        print(text)
    return rows


def group(name: str, metrics: dict[str, str], scale: float = 1e-6) -> Rows:
    rows = measure(name)
    for metric, quantity in metrics.items():
        check(f"likwid {name}: {metric}", [(value, truth(quantity, socket) * scale)
                                           for socket, value in enumerate(rows.get(metric, []))])
    return rows


def per_cpu(rows: Rows, metric: str, wanted: Callable[[int], float],
            tolerance: float = RATIO) -> None:
    check(f"likwid {metric}", [(value, wanted(4 * socket))
                               for socket, value in enumerate(rows.get(metric, []))], tolerance)


def other_units() -> None:
    """One counter from each of the remaining units of Ice Lake.

    LIKWID reads only 32 bits of those in PCI space, so they get slow events.
    """
    tsc = truth("tsc_hz", 0)
    units: dict[str, Callable[[int], float]] = {
        "UNCORE_CLOCKTICKS:UBOXFIX": lambda s: truth("uncore_clock_hz", s),
        "CBOX_CLOCKTICKS:CBOX18C0": lambda s: truth("uncore_clock_hz", s),
        "REQUESTS_READS:CBOX39C3": lambda s: rate_of("cha", s, 39, 0x0350),
        "POWER_STATE_OCCUPANCY_CORES_C6:WBOX0": lambda s: rate_of("pcu", s, 0, 0xc080),
        "CORES_IN_C3:WBOX0FIX": lambda s: truth("core_c3_residency", index=4 * s) * tsc,
        "CORES_IN_C6:WBOX1FIX": lambda s: truth("core_c6_residency", index=4 * s) * tsc,
        "MBOX_CLOCKTICKS:MBOX7FIX": lambda s: truth("dram_clock_hz", s) / 2,
        "CMS_CLOCKTICKS:M2M3C0": lambda s: rate_of("m2m", s, 3, 0xc0),
        "CMS_CLOCKTICKS:SBOX2C0": lambda s: rate_of("m3upi", s, 2, 0xc0),
        "IIO_CLOCKTICKS:TCBOX5C0": lambda s: truth("iio_clock_hz", s),
        "IIO_BANDWIDTH_IN_PORT7:IBOX4PORT7": lambda s: truth("iio_in_bytes", s, "4.7") / 32,
        "IRP_CLOCKTICKS:IBOX3C0": lambda s: truth("iio_clock_hz", s),
        "PCI_CLOCKTICKS:PBOX0C0": lambda s: truth("uncore_clock_hz", s)}
    rows = measure(",".join(units) + ",VOLTAGE_CORE:VTG0")
    for event, wanted in units.items():
        check("likwid " + event, [(value / rows["TSC"][s], wanted(s))
                                  for s, value in enumerate(rows.get(event.split(":")[1], []))])
    per_cpu(rows, "VTG0", lambda cpu: truth("core_volts", index=cpu))


def groups() -> None:
    memory = {"Memory read bandwidth [MBytes/s]": "dram_read_bytes",
              "Memory write bandwidth [MBytes/s]": "dram_write_bytes"}
    group("MEM", memory)
    rows = group("ENERGY", {"Power [W]": "package_watts", "Power DRAM [W]": "dram_watts"}, 1)
    per_cpu(rows, "CPI", lambda cpu: truth("cycles", index=cpu) / truth("instructions", index=cpu))
    per_cpu(rows, "Clock [MHz]", lambda cpu: truth("core_frequency_hz", index=cpu) / 1e6, RATE)
    per_cpu(rows, "Temperature [C]", lambda cpu: truth("core_celsius", index=cpu))
    if MACHINE == "hsx":
        group("QPI", {"QPI send data bandwidth [MByte/s]": "link_tx_data_bytes",
                      "QPI receive data bandwidth [MByte/s]": "link_rx_data_bytes"})
        return
    per_cpu(measure("FLOPS_DP"), "DP [MFLOP/s]",
            lambda cpu: truth("double_flops", index=cpu) * truth("user_share", index=cpu) / 1e6,
            RATE)
    group("UPI", {"Sent data bandwidth [MByte/s]": "link_tx_data_bytes",
                  "Received data bandwidth [MByte/s]": "link_rx_data_bytes"})
    if MACHINE == "clx":
        group("PMM", {"PMM read bandwidth [MBytes/s]": "pmm_read_bytes",
                      "PMM write bandwidth [MBytes/s]": "pmm_write_bytes"})
        return
    group("MEM_FREERUN", memory)
    other_units()
    rows = measure("TMA", 1)
    per_cpu(rows, "Retiring [%]", lambda cpu: 100 * truth("topdown_retiring", index=cpu))
    per_cpu(rows, "Back End [%]", lambda cpu: 100 * truth("topdown_backend_bound", index=cpu))
