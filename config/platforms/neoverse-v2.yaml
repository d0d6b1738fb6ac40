name: neoverse-v2
title: Arm Neoverse V2, as in Graviton 4
extends: neoverse
match: {vendor: "0x41", models: 0xd4f}
checked: lab
roles:
  slots_per_cycle: "8"
  sve_bits: "128"
