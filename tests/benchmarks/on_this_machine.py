"""The exporter beside its peers and floors, on this machine's kernel."""

import contextlib
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.meter import PAUSE, TOOLS, Row, cpu_milliseconds, resident_mebibytes
from harness import Daemon, free_port
from harness.process import Server
from harness.prometheus import tool
from system.made_up_machine import MadeUpMachine

GROUP_SIZE = 8


class Peer(Server):
    def is_ready(self) -> bool:
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True


class CloselyWatchedDaemon(Daemon):
    poll_every = 0.002


def scraper(server: Server, encoding: str = "identity",
            keep_alive: bool = True) -> tuple[int, Callable[[], bytes]]:
    """A job for cpu_milliseconds, on one connection as Prometheus keeps."""
    connection = HTTPConnection(server.address)

    def scrape() -> bytes:
        connection.request("GET", "/metrics", headers={"Accept-Encoding": encoding})
        response = connection.getresponse()
        assert response.status == 200
        assert response.getheader("Content-Encoding", "identity") == encoding
        body = response.read()
        if not keep_alive:
            connection.close()
        return body
    return server.process.pid, scrape


def beside_node_exporter(folder: Path) -> Iterator[Row]:
    config = folder / "software.yaml"
    events = ["page-faults", "minor-faults", "major-faults", "context-switches", "cpu-migrations"]
    config.write_text(json.dumps({"default_collectors": False,
                                  "sets": {"same": {"events": events, "granularity": "cpu"}}}))
    port = free_port()
    command = [tool("prometheus-node-exporter"), f"--web.listen-address=127.0.0.1:{port}",
               "--collector.disable-defaults", "--collector.perf"]
    with Daemon(f"--config.file={config}") as ours, Peer(command, port) as theirs:
        jobs = scraper(ours), scraper(theirs)
        assert all(re.search(rb"context.switches.*} \d", scrape()) for _, scrape in jobs)
        own, other = cpu_milliseconds(200, *jobs)
        yield Row("CPU time a scrape, software events", "ms", own, "node_exporter", other)
        yield Row("Resident memory, software events", "MiB", resident_mebibytes(ours.process.pid),
                  "node_exporter", resident_mebibytes(theirs.process.pid))


def large_machine(folder: Path, counters: int, granularity: str = "socket") -> list[str]:
    """The flags of a daemon that has that many counters, in a group for each made-up box."""
    machine = MadeUpMachine(folder / f"{counters}-{granularity}")
    machine.add_memory_channels(counters // GROUP_SIZE // len(machine.cpus))
    machine.write("platform.yaml", json.dumps({
        "name": "large", "title": "Large", "extends": "generic", "checked": "documents",
        "match": {"vendor": "GenuineIntel", "family": 6, "models": 1},
        "units": {"uncore_imc": {"counters": GROUP_SIZE}}}))
    machine.write("config.yaml", json.dumps({
        "default_collectors": False, "platform_files": ["platform.yaml"],
        "sets": {"all": {"granularity": granularity, "events": [
            f"uncore_imc/event={event}/" for event in range(1, GROUP_SIZE + 1)]}}}))
    return [*machine.flags, f"--config.file={machine.folder}/config.yaml"]


@contextlib.contextmanager
def bare_reader(*shapes: tuple[int, int]) -> Iterator[tuple[int, Callable[[], None]]]:
    """A job for cpu_milliseconds: a program that has opened the same groups, and only reads.

    Each shape is a number of groups, and the events in one.
    """
    cpus = sorted(os.sched_getaffinity(0))[:2]
    arguments = [",".join(map(str, cpus)),
                 *(f"{groups // len(cpus)}x{size}" for groups, size in shapes)]
    counters = sum(groups * size for groups, size in shapes)
    with subprocess.Popen(
            ["prlimit", f"--nofile={counters + 64}:", TOOLS / "bare_reads", *arguments], bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bare:
        def read_all() -> None:
            assert bare.stdin and bare.stdin.write(b"\n") and bare.stdout and bare.stdout.read(1)

        read_all()
        yield bare.pid, read_all


def beside_exposer(_: Path) -> Iterator[Row]:
    def page_server(kind: str) -> Peer:
        port = free_port()
        return Peer([TOOLS / "page_server", kind, "50000", str(port)], port)

    with page_server("ours") as ours, page_server("exposer") as theirs:
        for name, encoding in ("plain", "identity"), ("gzip", "gzip"):
            # The Exposer closes each connection, so both are given a new one each time.
            own, other = cpu_milliseconds(
                30, *(scraper(server, encoding, keep_alive=False) for server in (ours, theirs)))
            yield Row(f"CPU time a scrape, 50,000 series, {name}", "ms", own,
                      "prometheus-cpp's Exposer", other)


def start_milliseconds(start: Callable[[], contextlib.AbstractContextManager[object]]) -> float:
    times = []
    for _ in range(5):
        began = time.monotonic()
        with start():
            times.append(1000 * (time.monotonic() - began))
    return statistics.median(times)


def at_ten_times_the_size(folder: Path) -> Iterator[Row]:
    def measure(counters: int) -> list[float]:
        flags = large_machine(folder, counters)
        start = start_milliseconds(lambda: CloselyWatchedDaemon(*flags))
        with Daemon(*flags) as daemon:
            return [start, *cpu_milliseconds(50, scraper(daemon)),
                    resident_mebibytes(daemon.process.pid)]

    large = measure(16000)
    for name, unit, own, other in zip(["Start to ready", "CPU time a scrape", "Resident memory"],
                                      ["ms", "ms", "MiB"], large, measure(1600)):
        yield Row(f"{name}, 16,000 counters", unit, own, "ours at 1,600", other)
    yield Row("Start to ready, 16,000 counters", "ms", large[0], "only opening them",
              start_milliseconds(lambda: bare_reader((16000 // GROUP_SIZE, GROUP_SIZE))))


def allocations(folder: Path) -> Iterator[Row]:
    def per_scrape(granularity: str) -> float:
        file = folder / "allocations"
        file.write_bytes(bytes(8))
        with Daemon(*large_machine(folder, 4000, granularity), env={
                "LD_PRELOAD": f"{TOOLS}/liballocation_counter.so",
                "ALLOCATIONS_FILE": str(file)}) as daemon:
            _, scrape = scraper(daemon)
            counts = []
            for _ in range(20):
                scrape()
                time.sleep(PAUSE)
                counts.append(int.from_bytes(file.read_bytes(), sys.byteorder))
        return statistics.median(after - before for before, after in zip(counts, counts[1:]))

    yield Row("Heap allocations a scrape, 4,000 series", "", per_scrape("box"),
              "ours at 16 series", per_scrape("socket"))
