name: zen5-client
title: AMD Ryzen and EPYC 4005 with Zen 5
extends: zen4-client
match:
  - {vendor: AuthenticAMD, family: 0x1a, models: [0x20-0x2f, 0x40-0x4f, 0x60-0x7f]}
  - {vendor: AuthenticAMD, family: 0x1a, models: 0xd0-0xd7, gives_way: true}
checked: event_list
likwid: zen5
