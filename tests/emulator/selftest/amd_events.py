"""What perf should count on an EPYC. perf 6.1 has no table for these, so the codes are raw."""

from emulator.selftest.machine import socket_of, truth
from emulator.selftest.perf import Wanted, compare, per_socket, perf_stat


def measure(everywhere: dict[str, Wanted]) -> None:
    expected = everywhere | {
        "amd_l3/event=4,umask=1/": lambda cpu, box: truth("l3_misses", index=cpu // 2),
        "amd_umc/event=0xa,rdwrmask=1/":
            lambda cpu, box: truth("dram_read_bytes", socket_of(cpu), box % 12) / 64,
        "amd_df/event=0x11f,umask=0xfff/": per_socket("dram_write_bytes", 1 / 64, 4),
        "amd_df/event=0xb5f,umask=0xf3e/": per_socket("link_tx_data_bytes", 1 / 64, 0)}
    compare(perf_stat(expected), expected)
