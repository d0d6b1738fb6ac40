# What the Xeon generations share. It matches no processor itself.
name: xeon
extends: intel
units:
  uncore_imc: {counters: 4, fixed: {config: 0xff}}
  uncore_pcu: {counters: 4, driver: intel_uncore}
  uncore_ubox: {counters: 2, fixed: {config: 0xff}, driver: intel_uncore}
  uncore_irp: {counters: 2}
  core_voltage: {driver: direct}
events:
  INST_RETIRED.ANY_P: cpu/event=0xc0/
  CPU_CLK_UNHALTED.THREAD_P: cpu/event=0x3c/
  CPU_CLK_UNHALTED.REF_TSC: cpu/event=0x00,umask=0x03/
  LONGEST_LAT_CACHE.REFERENCE: cpu/event=0x2e,umask=0x4f/
  LONGEST_LAT_CACHE.MISS: cpu/event=0x2e,umask=0x41/
  UNC_P_FREQ_MAX_LIMIT_THERMAL_CYCLES: uncore_pcu/event=0x04/
  UNC_P_FREQ_MAX_POWER_CYCLES: uncore_pcu/event=0x05/
  UNC_P_PROCHOT_EXTERNAL_CYCLES: uncore_pcu/event=0x0a/
probes:
  ddr_channels: {activity: UNC_M_CAS_COUNT.RD}
roles:
  instructions: INST_RETIRED.ANY_P
  cycles: CPU_CLK_UNHALTED.THREAD_P
  reference_cycles: CPU_CLK_UNHALTED.REF_TSC
  llc_references: LONGEST_LAT_CACHE.REFERENCE
  llc_misses: LONGEST_LAT_CACHE.MISS
  ddr_read_bytes: 64 * UNC_M_CAS_COUNT.RD
  ddr_written_bytes: 64 * UNC_M_CAS_COUNT.WR
  ddr_transfers_per_second: 2 * ddr_clock
  # Each generation binds pcu_cycles, as the code of that clock has changed.
  pcu_cycles: {unsupported: the power controller's events are not known for this processor}
  power_limited_seconds: duration_time / pcu_cycles * UNC_P_FREQ_MAX_POWER_CYCLES
  heat_limited_seconds:
    - duration_time / pcu_cycles * UNC_P_FREQ_MAX_LIMIT_THERMAL_CYCLES
    - kernel_throttle_time
  prochot_seconds: duration_time / pcu_cycles * UNC_P_PROCHOT_EXTERNAL_CYCLES
