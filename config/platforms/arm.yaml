# What Arm servers share. Event numbers are those of Linux's pmu-events/arch/arm64, and an alias is
# used where the kernel shows it only if the hardware has the event.
name: arm
title: Other Arm servers
extends: generic
match:
  - {vendor: "0x41", gives_way: true}
  - {vendor: "0x48", gives_way: true}
  - {vendor: "0x4e", gives_way: true}
  - {vendor: "0x6d", gives_way: true}
  - {vendor: "0xc0", gives_way: true}
off_by_default:
  topdown: its events do not fit a core's counters beside those of `core`
units:
  cpu:
    counters: 6
    counters_vary: true
    fixed: {config: 0x11, watchdog: true}
  power:
  powercap:
  cstate_core:
  cstate_pkg:
  msr:
  power_meter: {free_running: true, refresh: 1s}
  # A crosspoint has four counters, and each of its two home nodes takes one for an event.
  arm_cmn: {counters: 2, placed_by: distinct_cpus, max_rate: 1e12, driver: arm_cmn}
  # The next two refuse groups, and their cpumask is whichever CPU probed them.
  arm_dmc620: {placed_by: nothing, numbered_across_sockets: true, number_label: channel}
  ali_drw:
    second_die_from: 0x40000000
    numbered_across_sockets: true
    number_label: channel
    per_controller: 2
    # Opening an event resets the PMU's other counters, which the driver takes for up to 2^32
    # counts. A sub-channel moves at most 22.4 GB/s.
    max_rate: 3.5e8
    always_moves: 0x02
  hisi_ddrc:
    other_names: "hisi_sccl*_ddrc*"
    counters: 8
    placed_by: node_of_cpu
    numbered_across_sockets: true
    number_label: channel
    per_controller: 1
  hisi_hha: {other_names: "hisi_sccl*_hha*", placed_by: node_of_cpu, numbered_across_sockets: true}
  hisi_l3c: {other_names: "hisi_sccl*_l3c*", placed_by: node_of_cpu, numbered_across_sockets: true}
  hisi_cpa: {other_names: "hisi_sicl*_cpa*", placed_by: nothing, numbered_across_sockets: true}
events:
  INST_RETIRED: cpu/event=0x08/
  CPU_CYCLES: cpu/event=0x11/
  cnt_cycles: cpu/cnt_cycles/
  ll_cache_rd: cpu/ll_cache_rd/
  ll_cache_miss_rd: cpu/ll_cache_miss_rd/
  cpu_clock: software/config=0/
  hnf_mc_reqs: arm_cmn/hnf_mc_reqs/
  hnf_mc_retries: arm_cmn/hnf_mc_retries/
  # The requests that go to a memory controller. DCPerf's collect_neoversev3_perf_counters.sh finds
  # that those of hns_mc_reqs_local_all come to more than the memory can carry.
  hns_mc_reqs_local_sn: arm_cmn/hns_mc_reqs_local_sn/
  hns_mc_retries_local: arm_cmn/hns_mc_retries_local/
  rnid_rxdat_flits: arm_cmn/rnid_rxdat_flits/
  rnid_txdat_flits: arm_cmn/rnid_txdat_flits/
  meter_pkg: power_meter/energy-pkg/
  meter_cores: power_meter/energy-cores/
roles:
  instructions: INST_RETIRED
  cycles: CPU_CYCLES
  # On a small instance's two counters, these give way to instructions.
  reference_cycles:
    - "cnt_cycles if #free_core_counters >= 2 else #NA"
    - {formula: cnt_cycles, multiplexes: true}
    - {unsupported: these cores have no event for cycles at a constant rate}
  llc_references:
    - "ll_cache_rd if #free_core_counters >= 4 else #NA"
    - {formula: ll_cache_rd, multiplexes: true}
    - &no_llc {unsupported: these cores have no events for the last-level cache}
  llc_misses:
    - "ll_cache_miss_rd if #free_core_counters >= 4 else #NA"
    - {formula: ll_cache_miss_rd, multiplexes: true}
    - *no_llc
  tsc_cycles: "1e-9 * #system_counter_hz * cpu_clock"
  # The factors are those of AWS's measure_aggregated_pmu_stats.py.
  mesh_memory_bytes:
    - 64 * (hnf_mc_reqs - hnf_mc_retries)
    - 64 * (hns_mc_reqs_local_sn - hns_mc_retries_local)
  ddr_read_bytes: &together {unsupported: "the mesh's events do not tell reads from writes"}
  ddr_written_bytes: *together
  ddr_transferred_bytes: mesh_memory_bytes
  ddr_bytes: [ddr_read_bytes + ddr_written_bytes, ddr_transferred_bytes]
  ddr_transfers_per_second:
    unsupported: this processor has no counter for the memory clock
    fix: set `collectors.memory.peak_bytes_per_second`
  io_read_bytes: 32 * rnid_rxdat_flits
  io_written_bytes: 32 * rnid_txdat_flits
  package_joules: meter_pkg
  cores_joules: meter_cores
