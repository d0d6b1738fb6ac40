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
  UNC_CHA_TOR_INSERTS.IA_MISS_DRD_OPT: uncore_cha/event=0x35,umask=0xc827fe01/
  UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_OPT: uncore_cha/event=0x36,umask=0xc827fe01/
roles:
  slots_retiring: TOPDOWN_RETIRING.ALL_P
  slots_frontend_bound: TOPDOWN_FE_BOUND.ALL_P
  slots_backend_bound: TOPDOWN_BE_BOUND.ALL_P
  slots_bad_speculation: TOPDOWN_BAD_SPECULATION.ALL_P
  slots_heavy_operations: &none {unsupported: these cores do not split the slots in hardware}
  slots_branch_mispredicts: *none
  slots_fetch_latency: *none
  slots_memory_bound: *none
  llc_read_misses: UNC_CHA_TOR_INSERTS.IA_MISS_DRD_OPT
  llc_read_miss_occupancy: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_OPT
