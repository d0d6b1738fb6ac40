name: intel
title: Any other Intel processor
extends: generic
match: {vendor: GenuineIntel}
units:
  cpu:
    fixed: [{config: [0xc0, 0x300]}, {config: 0x3c, watchdog: true}]
  # No channel moves 4e9 lines, or ticks 4e9 times, in a second.
  uncore_imc: {driver: intel_uncore, number_label: channel, max_rate: 4e9}
  uncore_imc_free_running: {free_running: true, number_label: controller, max_rate: 8e9}
  # Half of the range is 131 kJ, which lasts this long at 720 W.
  power: {driver: rapl, wraps_in: 180s, falls_at_wrap: true}
  package_temperature: {driver: coretemp}
events:
  kernel_cache_references: cpu/cache-references/
  kernel_cache_misses: cpu/cache-misses/
  # Event 0x04 is a whole channel's. From Xeon 6 on, event 0x05 is one scheduler's of two, and
  # kernels without commit 6a8a48644c4b give it these same names.
  kernel_cas_read: {event: uncore_imc/cas_count_read/, alias_has: {event: 0x04}}
  kernel_cas_write: {event: uncore_imc/cas_count_write/, alias_has: {event: 0x04}}
  kernel_cas_read_sch0: uncore_imc/cas_count_read_sch0/
  kernel_cas_read_sch1: uncore_imc/cas_count_read_sch1/
  kernel_cas_write_sch0: uncore_imc/cas_count_write_sch0/
  kernel_cas_write_sch1: uncore_imc/cas_count_write_sch1/
  kernel_data_read: uncore_imc_free_running/data_read/
  kernel_data_write: uncore_imc_free_running/data_write/
  kernel_data_reads: uncore_imc/data_reads/
  kernel_data_writes: uncore_imc/data_writes/
  kernel_smi: {event: msr/smi/, boxes: one_per_machine}
  kernel_throttle_time: thermal_throttle/package-time/
roles:
  smis_on_one_cpu: kernel_smi
  heat_limited_seconds: kernel_throttle_time
  llc_references: kernel_cache_references
  llc_misses: kernel_cache_misses
  cores_joules: [energy_cores, powercap_cores]
  # The kernel scales all of these to MiB.
  ddr_read_bytes:
    - 1048576 * (kernel_cas_read_sch0 + kernel_cas_read_sch1)
    - 1048576 * kernel_cas_read
    - 1048576 * kernel_data_read
    - 1048576 * kernel_data_reads
  ddr_written_bytes:
    - 1048576 * (kernel_cas_write_sch0 + kernel_cas_write_sch1)
    - 1048576 * kernel_cas_write
    - 1048576 * kernel_data_write
    - 1048576 * kernel_data_writes
