# The kernel's own event names hold on both kinds of core of the hybrid parts.
name: intel-client
title: Intel Core, Haswell to Arrow Lake
extends: intel
match:
  vendor: GenuineIntel
  family: 6
  models: [0x3c, 0x3d, 0x45-0x47, 0x4e, 0x5e, 0x7d, 0x7e, 0x8c-0x8e, 0x97, 0x9a, 0x9e, 0xa5-0xa7,
           0xaa, 0xac, 0xb5, 0xb7, 0xba, 0xbd, 0xbf, 0xc5, 0xc6]
checked: documents
units:
  cpu: {counters: 4}  # The fewest that any of them has.
  power: {falls_at_wrap: false}  # Here a count falls when the machine has been suspended.
