# Granite Rapids' uncore, with efficiency cores.
name: sierraforest
title: Intel Sierra Forest
extends: graniterapids
match: {vendor: GenuineIntel, family: 6, models: 0xaf}
checked: event_list
registers: graniterapids
units:
  cpu:
    fixed: [{config: [0xc0, 0x300]}, {config: 0x3c, watchdog: true}]
    restricted: []
events:
  TOPDOWN_FE_BOUND.ALL_P: cpu/event=0x71/
  TOPDOWN_RETIRING.ALL_P: cpu/event=0x72/
  TOPDOWN_BAD_SPECULATION.ALL_P: cpu/event=0x73/
  TOPDOWN_BE_BOUND.ALL_P: cpu/event=0x74/
  TOPDOWN_FE_BOUND.FRONTEND_LATENCY: cpu/event=0x71,umask=0x72/
  TOPDOWN_BAD_SPECULATION.MISPREDICT: cpu/event=0x73,umask=0x04/
  TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS: cpu/event=0x74,umask=0x01/
  FP_FLOPS_RETIRED.FP64: cpu/event=0xc8,umask=0x01/
  FP_FLOPS_RETIRED.FP32: cpu/event=0xc8,umask=0x02/
  UNC_CHA_TOR_INSERTS.IA_MISS_DRD_OPT: uncore_cha/event=0x35,umask=0xc827fe01/
  UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_OPT: uncore_cha/event=0x36,umask=0xc827fe01/
roles:
  slots_retiring: TOPDOWN_RETIRING.ALL_P
  slots_frontend_bound: TOPDOWN_FE_BOUND.ALL_P
  slots_backend_bound: TOPDOWN_BE_BOUND.ALL_P
  slots_bad_speculation: TOPDOWN_BAD_SPECULATION.ALL_P
  # Level 2 takes three more counters than the defaults leave. What is not core bound waits for
  # memory, a scheduler or a register, and Intel calls that resource bound.
  slots_branch_mispredicts: {formula: TOPDOWN_BAD_SPECULATION.MISPREDICT, multiplexes: true}
  slots_fetch_latency: {formula: TOPDOWN_FE_BOUND.FRONTEND_LATENCY, multiplexes: true}
  slots_core_bound: {formula: TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS, multiplexes: true}
  slots_resource_bound: slots_backend_bound - slots_core_bound
  slots_heavy_operations: &none {unsupported: these cores have no event for this category}
  slots_memory_bound: *none
  double_flops: FP_FLOPS_RETIRED.FP64
  single_flops: FP_FLOPS_RETIRED.FP32
  half_flops:
  llc_read_misses: UNC_CHA_TOR_INSERTS.IA_MISS_DRD_OPT
  llc_read_miss_occupancy: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_OPT
