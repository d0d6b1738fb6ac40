"""Intel's PCM, on top of perf and with no help from it."""

import csv
import json
import os
import socket
import subprocess
import time
from typing import Any

from emulator.selftest.checks import check
from emulator.selftest.machine import FACTS, MACHINE, output, truth

DIRECT = {"PCM_NO_PERF": "1"}


def memory(label: str, environment: dict[str, str]) -> None:
    text = output("pcm-memory", "3", "-i=2", "-csv", "-silent", env=environment)
    rows = [row for row in csv.reader(text.splitlines()) if len(row) > 8]
    if len(rows) < 3:
        print(text)
    columns = {"Mem Read (MB/s)": "dram_read_bytes", "Mem Write (MB/s)": "dram_write_bytes",
               "PMM_Read (MB/s)": "pmm_read_bytes", "PMM_Write (MB/s)": "pmm_write_bytes"}
    for title, quantity in columns.items():
        if quantity in FACTS:
            check(f"pcm-memory, {label}: {title}",
                  [(float(value), truth(quantity, int(where[3:])) / 1e6)
                   for where, name, value in zip(rows[0], rows[1], rows[-1])
                   if name.strip() == title])


def ask_sensor_server() -> Any:
    server = subprocess.Popen(["pcm-sensor-server", "-p", "9738"], env=os.environ | DIRECT,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", 9738)):
        time.sleep(0.5)
    time.sleep(6)
    reply = output("curl", "-s", "-H", "Accept: application/json", "127.0.0.1:9738/persecond/4")
    server.kill()
    return json.loads(reply)


def sensor_server() -> None:
    reply = ask_sensor_server()
    seconds = reply["Interval us"] / 1e6
    threads = {thread["OS ID"]: thread["Core Counters"]
               for s in reply["Sockets"] for core in s["Cores"] for thread in core["Threads"]}
    check("pcm-sensor-server IPC",
          [(counts["Instructions Retired Any"] / counts["Clock Unhalted Thread"],
            truth("instructions", index=cpu) / truth("cycles", index=cpu))
           for cpu, counts in threads.items()], 0.01)
    for title, quantity in {"DRAM Reads": "dram_read_bytes",
                            "Package Joules Consumed": "package_watts",
                            "DRAM Joules Consumed": "dram_watts"}.items():
        check("pcm-sensor-server " + title,
              [(s["Uncore"]["Uncore Counters"][title] / seconds, truth(quantity, s["Socket ID"]))
               for s in reply["Sockets"]])

    links = [(s, i, reply["QPI/UPI Links"][f"QPI Counters Socket {s}"])
             for s, i, _ in FACTS["link_rx_data_bytes"]]
    flit = 8 if MACHINE == "hsx" else 64 / 9
    if MACHINE != "hsx":  # PCM does not offer this on Haswell.
        check("pcm-sensor-server incoming link data",
              [(counts[f"Incoming Data Traffic On Link {i}"] / seconds,
                truth("link_rx_data_bytes", s, i)) for s, i, counts in links])
    check("pcm-sensor-server outgoing link traffic",
          [(counts[f"Outgoing Data And Non-Data Traffic On Link {i}"] / seconds,
            truth("link_tx_data_bytes", s, i) + flit * truth("link_tx_non_data_flits", s, i))
           for s, i, counts in links])


def on_perf() -> None:
    memory("on perf", {"PCM_USE_UNCORE_PERF": "1"})


def direct() -> None:
    memory("direct", DIRECT)
    sensor_server()
