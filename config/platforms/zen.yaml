# The cores and caches that every Zen has. The data fabric's event numbers differ between EPYC and
# Ryzen and are published only for EPYC, so they are in the files of its generations.
name: zen
title: AMD Zen 1, and Ryzen with Zen 2 or 3
extends: generic
match:
  - {vendor: AuthenticAMD, family: 0x17, models: [0x00-0x2f, 0x40-0xff], gives_way: true}
  - {vendor: AuthenticAMD, family: 0x19, models: [0x20-0x2f, 0x40-0x5f]}
  - {vendor: AuthenticAMD, family: 0x19, models: 0x30-0x3f, gives_way: true}
checked: event_list
units:
  cpu: {counters: 6, paired: 0x03}
  # The driver has no timer, and takes the difference of 48 bits as signed.
  amd_l3: {counters: 6, max_rate: 1e12, wraps_in: 20m, driver: amd_uncore}
  amd_df: {max_rate: 1e12, wraps_in: 20m, driver: amd_uncore}
  power: {driver: rapl}
  package_temperature: {driver: k10temp}
events:
  ex_ret_instr: cpu/event=0xc0/
  ls_not_halted_cyc: cpu/event=0x76/
  fp_ret_sse_avx_ops.all: cpu/event=0x03,umask=0xff/
  msr_mperf: msr/mperf/
  l3_lookup_state.all_coherent_accesses_to_l3: amd_l3/event=0x04,umask=0xff/
  l3_lookup_state.l3_miss: amd_l3/event=0x04,umask=0x01/
  # Kernels offer these once for each die or chiplet, and each time with the whole package's energy.
  energy_pkg: {event: power/energy-pkg/, boxes: one_per_series}
  powercap_pkg: {event: powercap/energy-pkg/, boxes: one_per_series}
roles:
  instructions: ex_ret_instr
  cycles: ls_not_halted_cyc
  reference_cycles: msr_mperf  # It takes no counter.
  llc_references: l3_lookup_state.all_coherent_accesses_to_l3
  llc_misses: l3_lookup_state.l3_miss
  flops_of_any_precision: fp_ret_sse_avx_ops.all
