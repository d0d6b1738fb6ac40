name: neoverse-v1
title: Arm Neoverse V1, as in Graviton 3
extends: neoverse
match: {vendor: "0x41", models: 0xd40}
checked: event_list
roles:
  slots_per_cycle: "8"
  frontend_recovery: 4 * slots_per_cycle * br_mis_pred
  backend_recovery: "0"
  sve_bits: "256"
