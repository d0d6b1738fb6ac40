name: neoverse-v3
title: Arm Neoverse V3, as in Graviton 5
extends: neoverse-n3
match:
  - {vendor: "0x41", models: 0xd84}
  - {vendor: "0x41", models: 0xd83, gives_way: true}
roles:
  slots_per_cycle: "10"
