"""Events of the Arm servers, by the names that the kernel's drivers give them."""

from emulator.selftest.checks import check
from emulator.selftest.machine import MACHINE, truth
from emulator.selftest.perf import compare, of_slots, per_cpu, perf_stat


def cores() -> None:
    """They count for long enough that each counter of 32 bits overflows."""
    expected = {"cycles": per_cpu("cycles"), "instructions": per_cpu("instructions"),
                "branch-misses": per_cpu("branch_misses"), "r4004": per_cpu("ref_cycles"),
                "r37": per_cpu("llc_misses"), "r3a": of_slots("retiring")}
    compare(perf_stat(expected, 5), expected)


def rate(event: str) -> float:
    return sum(reading.rate for readings in perf_stat([event], 2).values() for reading in readings)


def grace(socket: int) -> dict[str, tuple[float, float]]:
    def scf(event: str) -> float:
        return rate(f"nvidia_scf_pmu_{socket}/{event}/")

    def read_through(unit: str, ports: str = "") -> float:
        return sum(rate(f"nvidia_{unit}_pmu_{socket}/rd_bytes_{place}{ports}/")
                   for place in ("loc", "rem"))

    return {"cmem_rd_data": (32 * scf("cmem_rd_data"), truth("dram_read_bytes", socket)),
            "cmem_wr_total_bytes": (scf("cmem_wr_total_bytes"), truth("dram_write_bytes", socket)),
            "remote_socket_rd_data": (32 * scf("remote_socket_rd_data"),
                                      truth("remote_read_bytes", socket)),
            "cycles": (scf("cycles"), truth("uncore_clock_hz", socket)),
            "PCIe": (read_through("pcie", ",root_port=0x3ff"), truth("pcie_read_bytes", socket)),
            "PCIe with no port": (read_through("pcie"), 0),
            "NVLink-C2C": (read_through("nvlink_c2c0"), truth("c2c0_read_bytes", socket))}


def graviton(socket: int) -> dict[str, tuple[float, float]]:
    def mesh(event: str) -> float:
        return rate(f"arm_cmn_{socket}/{event}/")

    return {"requests less retries": (
                64 * (mesh("hns_mc_reqs_local_sn") - mesh("hns_mc_retries_local")),
                truth("dram_bytes", socket)),
            "rnid_rxdat_flits": (32 * mesh("rnid_rxdat_flits"), truth("pcie_read_bytes", socket)),
            "rnid_txdat_flits": (32 * mesh("rnid_txdat_flits"), truth("pcie_write_bytes", socket)),
            "dtc_cycles": (mesh("dtc_cycles"), truth("uncore_clock_hz", socket))}


def named() -> None:
    cores()
    sockets = [(grace if MACHINE == "grace" else graviton)(socket) for socket in (0, 1)]
    for name in sockets[0]:
        check(f"perf {name}", [pairs[name] for pairs in sockets])
