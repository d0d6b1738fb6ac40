"""What perf should count on a Xeon."""

from emulator.selftest.checks import check, report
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
        "uncore_pcu/event=5/": per_socket("power_limited_share", pcu_clock),
        "uncore_pcu/event=0xa/": per_socket("prochot_share", pcu_clock)}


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


def gnr_uncore() -> dict[str, Wanted]:
    """perf 6.1 has no table for Granite Rapids, so these codes are from Intel's lists."""
    return {
        "uncore_imc/event=1,umask=1/": per_socket("dram_clock_hz", 1 / 2),
        "uncore_b2cmi/event=0x24,umask=0x104/": per_box("dram_read_bytes", 1 / 64),
        "uncore_upi/event=2,umask=0xf/": per_box("link_tx_data_bytes", 9 / 64),
        "uncore_upi/event=3,umask=0xf/": per_box("link_rx_data_bytes", 9 / 64),
        "uncore_cha/event=0x35,umask=0xc001fe01/": per_box("slice_llc_misses"),
        "uncore_iio/event=0x83,umask=4,ch_mask=2,fc_mask=7/": per_port("iio_out_bytes", 1, 1 / 4),
        "uncore_iio/event=0x83,umask=1,ch_mask=0xff,fc_mask=7/": per_box("iio_in_bytes", 1 / 4),
        "uncore_iio_free_running/bw_in_port2/": per_port("iio_in_bytes", 2, 1 / MIB),
        "power/energy-psys/": per_socket("platform_watts")}


def schedulers() -> None:
    """A channel of Granite Rapids is the sum of its two schedulers, and not twice either."""
    names = {kind: [f"uncore_imc/cas_count_{kind}_sch{n}/" for n in (0, 1)]
             for kind in ("read", "write")}
    readings = perf_stat(names["read"] + names["write"])
    for kind, (first, second) in names.items():
        wanted = per_box(f"dram_{kind}_bytes", 1 / MIB)
        both = list(zip(readings[first], readings[second], strict=True))
        check(f"perf uncore_imc/cas_count_{kind}_sch0/ and _sch1/",
              [(a.rate + b.rate, wanted(a.cpu, a.box)) for a, b in both])
        share = max(a.rate / wanted(a.cpu, a.box) for a, _ in both)
        report("scheduler 0 alone is well under half", share < 0.45, f"at most {share:.0%}")


def measure(everywhere: dict[str, Wanted]) -> None:
    expected = everywhere | every_xeon() | (gnr_uncore() if MACHINE == "gnr" else uncore())
    group = topdown()
    readings = perf_stat([*expected, *(["{" + ",".join(group) + "}"] if group else [])])
    compare(readings, expected | group)
    if MACHINE == "gnr":
        schedulers()
