# Linux's list for Zen 6, pmu-events/arch/x86/amdzen6, has Zen 4's codes for the L3 and the memory
# controllers, and nothing for the data fabric.
name: zen6
title: AMD Zen 6
extends: zen4-client
match:
  vendor: AuthenticAMD
  family: 0x1a
  models: [0x50-0x5f, 0x80-0xaf, 0xc0-0xcf, 0xd8-0xef]
  gives_way: true
checked: documents
off_by_default:
  topdown:
units:
  hsmp: {driver: amd_hsmp, since_linux: "5.18"}
roles:
  local_read_bytes: &unknown {unsupported: its events are not yet known for this generation}
  remote_read_bytes: *unknown
  link_transmit_bytes: *unknown
  io_read_bytes: *unknown
  io_written_bytes: *unknown
  slots_retiring: *unknown
  slots_frontend_bound: *unknown
  slots_backend_bound: *unknown
  slots_bad_speculation: *unknown
  slots_smt_contention: *unknown
  slots_heavy_operations: *unknown
  slots_fetch_latency: *unknown
  flops_of_any_precision: *unknown
  smis_on_one_cpu: *unknown
  power_limited_seconds: hsmp_power_limited
  heat_limited_seconds: hsmp_heat_limited
  prochot_seconds: hsmp_prochot
  ddr_transfers_per_second:
    unsupported: how the memory clock relates to the transfer rate is not known for this processor
    fix: set `collectors.memory.peak_bytes_per_second`
