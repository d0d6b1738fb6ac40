"""What perf should count on a Xeon."""

from emulator.selftest.machine import MACHINE, MIB, socket_of, truth
from emulator.selftest.perf import (Wanted, compare, of_slots, per_box, per_cpu, per_port,
                                    per_socket, perf_stat)


def every_xeon() -> dict[str, Wanted]:
    tsc, pcu_clock = truth("tsc_hz", 0), truth("pcu_clock_hz", 0)
    return {
        "ref-cycles": per_cpu("ref_cycles"), "cache-misses": per_cpu("llc_misses"),
        "power/energy-ram/": per_socket("dram_watts"),
        "cstate_core/c6-residency/": per_cpu("core_c6_residency", tsc),
        "cstate_pkg/c6-residency/": per_socket("package_c6_residency", tsc),
        "uncore_pcu/event=4/": per_socket("heat_limited_share", pcu_clock),
        "uncore_pcu/event=5/": per_socket("power_limited_share", pcu_clock)}


def topdown() -> dict[str, Wanted]:
    if MACHINE in ("hsx", "clx"):
        return {}
    group = {"slots": per_cpu("slots"), "topdown-retiring": of_slots("retiring"),
             "topdown-bad-spec": of_slots("bad_speculation"),
             "topdown-fe-bound": of_slots("frontend_bound"),
             "topdown-be-bound": of_slots("backend_bound")}
    return group if MACHINE == "icx" else group | {"topdown-mem-bound": of_slots("memory_bound")}


def per_controller(name: str) -> Wanted:
    return lambda cpu, box: sum(truth(name, socket_of(cpu), 3 * box + i) for i in range(2)) / MIB


def uncore() -> dict[str, Wanted]:
    """The names are those of perf's own tables, and of the kernel's sysfs."""
    memory = {"uncore_imc/cas_count_read/": per_box("dram_read_bytes", 1 / MIB),
              "uncore_imc/cas_count_write/": per_box("dram_write_bytes", 1 / MIB)}
    iio = {"unc_iio_data_req_of_cpu.mem_read.part1": per_port("iio_out_bytes", 1, 1 / 4),
           "uncore_iio_free_running/bw_in_port2/": per_port("iio_in_bytes", 2, 1 / MIB)}
    optane = {"unc_m_pmm_rpq_inserts": per_box("pmm_read_bytes", 1 / 64)}
    sent = "unc_upi_txl_flits.all_data"
    return memory | {
        "hsx": {"uncore_qpi/event=0,umask=2/": per_box("link_tx_data_bytes", 1 / 8)},
        # perf's table for Cascade Lake scales the link's event.
        "clx": iio | optane | {sent: per_box("link_tx_data_bytes", 9 / 64 * 7.11e-6)},
        "icx": iio | optane | {
            sent: per_box("link_tx_data_bytes", 9 / 64),
            "uncore_imc_free_running/read/": per_controller("dram_read_bytes"),
            "uncore_imc_free_running/ddrt_write/": per_controller("pmm_write_bytes"),
            "unc_cha_tor_inserts.ia_miss": per_box("slice_llc_misses")},
        # The driver attaches all four UPI PMUs to link 0.
        "spr": iio | {sent: per_socket("link_tx_data_bytes", 9 / 64, 0)},
    }[MACHINE]


def measure(everywhere: dict[str, Wanted]) -> None:
    expected, group = everywhere | every_xeon() | uncore(), topdown()
    rates = perf_stat([*expected, *(["{" + ",".join(group) + "}"] if group else [])])
    compare(rates, expected | group)
