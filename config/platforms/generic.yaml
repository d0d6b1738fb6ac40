# Only what the kernel describes itself. Its generic cache events are left out, because on some
# processors they are those of the second level.
name: generic
title: Any other processor
match: {}
units:
  cpu: {max_rate: 1e12}
  software: {free_running: true}
  msr: {free_running: true}
  # The driver takes differences as signed, so it must be read within half of the range. With the
  # finest unit, which is AMD's, that is 33 kJ: this long at 720 W.
  power: {free_running: true, refresh: 1s, wraps_in: 45s}
  # 65 kJ, the shortest range, last this long at 1 kW.
  powercap: {free_running: true, refresh: 1s, wraps_in: 65s}
  cstate_core: {free_running: true}
  cstate_pkg: {free_running: true, other_names: cstate_die}
  # The devices know how many counters they have, and the kernel does not pass it on.
  dsa: {counters: 8, max_rate: 1e11}
  iax: {counters: 8, max_rate: 1e11}
events:
  kernel_instructions: cpu/instructions/
  kernel_cycles: cpu/cpu-cycles/
  kernel_ref_cycles: cpu/ref-cycles/
  armv8_instructions: cpu/inst_retired/
  armv8_cycles: cpu/cpu_cycles/
roles:
  instructions: [kernel_instructions, armv8_instructions]
  cycles: [kernel_cycles, armv8_cycles]
  reference_cycles: kernel_ref_cycles
