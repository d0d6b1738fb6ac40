name: zen5-client
title: AMD Ryzen and EPYC 4005 with Zen 5
extends: zen4-client
match:
  - {vendor: AuthenticAMD, family: 0x1a, models: [0x20-0x2f, 0x40-0x4f, 0x60-0x7f]}
  - {vendor: AuthenticAMD, family: 0x1a, models: 0xd0-0xd7, gives_way: true}
checked: event_list
likwid: zen5
events:
  cycles_with_no_ops_from_frontend: cpu/event=0x1a0,umask=0x01,cmask=8/
  bp_redirects.resync: cpu/event=0x9f,umask=0x01/
  # The kernel's list leaves the kinds of operation, the low four bits, out of these. LIKWID sets them.
  bfloat16_flops: cpu/event=0x03,umask=0x2f/
  scalar_single_flops: cpu/event=0x03,umask=0x4f/
  packed_single_flops: cpu/event=0x03,umask=0x6f/
  scalar_double_flops: cpu/event=0x03,umask=0x8f/
  packed_double_flops: cpu/event=0x03,umask=0xaf/
roles:
  slots_fetch_latency: 8 * cycles_with_no_ops_from_frontend
  pipeline_restarts: bp_redirects.resync
  double_flops: scalar_double_flops + packed_double_flops
  single_flops: scalar_single_flops + packed_single_flops
  half_flops: bfloat16_flops
  flops_of_any_precision:
