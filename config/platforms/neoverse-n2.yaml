name: neoverse-n2
title: Arm Neoverse N2 and Microsoft Cobalt 100
extends: neoverse
match:
  - {vendor: "0x41", models: 0xd49}
  - {vendor: "0x6d", models: 0xd49, gives_way: true}
checked: event_list
roles:
  slots_per_cycle: "5"
  sve_bits: "128"
  # Before r0p3 the core counts one stalled slot too many in each cycle. The Cobalt 100 is an r0p0,
  # by Linux's arch/arm64/include/asm/cputype.h.
  miscounted_slots: "CPU_CYCLES if #stepping < 3 else 0"
