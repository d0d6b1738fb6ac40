# LIKWID's CLX.
extends: xeon
folder: CLX
units:
  PMC:
    events:
      ARITH_DIVIDER_ACTIVE: event=0x14,umask=0x01
      ARITH_DIVIDER_COUNT: event=0x14,umask=0x01,cmask=1,edge=1
      BR_INST_RETIRED_ALL_BRANCHES: event=0xc4
      BR_MISP_RETIRED_ALL_BRANCHES: event=0xc5
      CPU_CLOCK_UNHALTED_TOTAL_CYCLES: event=0x3c,cmask=2,inv=1
      CYCLE_ACTIVITY_CYCLES_L1D_PENDING: event=0xa3,umask=0x08,cmask=8
      CYCLE_ACTIVITY_CYCLES_L2_PENDING: event=0xa3,umask=0x01,cmask=1
      CYCLE_ACTIVITY_CYCLES_LDM_PENDING: event=0xa3,umask=0x10,cmask=16
      CYCLE_ACTIVITY_CYCLES_NO_EXECUTE: event=0xa3,umask=0x04,cmask=4
      CYCLE_ACTIVITY_STALLS_L1D_PENDING: event=0xa3,umask=0x0c,cmask=12
      CYCLE_ACTIVITY_STALLS_L2_PENDING: event=0xa3,umask=0x05,cmask=5
      CYCLE_ACTIVITY_STALLS_LDM_PENDING: event=0xa3,umask=0x14,cmask=20
      CYCLE_ACTIVITY_STALLS_TOTAL: event=0xa3,umask=0x04,cmask=4
      DTLB_LOAD_MISSES_CAUSES_A_WALK: event=0x08,umask=0x01
      DTLB_LOAD_MISSES_WALK_ACTIVE: event=0x08,umask=0x10,cmask=1
      DTLB_STORE_MISSES_CAUSES_A_WALK: event=0x49,umask=0x01
      DTLB_STORE_MISSES_WALK_ACTIVE: event=0x49,umask=0x10,cmask=1
      FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE: event=0xc7,umask=0x04
      FP_ARITH_INST_RETIRED_128B_PACKED_SINGLE: event=0xc7,umask=0x08
      FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE: event=0xc7,umask=0x10
      FP_ARITH_INST_RETIRED_256B_PACKED_SINGLE: event=0xc7,umask=0x20
      FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE: event=0xc7,umask=0x40
      FP_ARITH_INST_RETIRED_512B_PACKED_SINGLE: event=0xc7,umask=0x80
      FP_ARITH_INST_RETIRED_SCALAR_DOUBLE: event=0xc7,umask=0x01
      FP_ARITH_INST_RETIRED_SCALAR_SINGLE: event=0xc7,umask=0x02
      ICACHE_64B_IFTAG_MISS: event=0x83,umask=0x02
      IDI_MISC_WB_DOWNGRADE: event=0xfe,umask=0x04
      IDI_MISC_WB_UPGRADE: event=0xfe,umask=0x02
      IDQ_UOPS_NOT_DELIVERED_CORE: event=0x9c,umask=0x01
      INT_MISC_RECOVERY_CYCLES: event=0x0d,umask=0x01
      ITLB_MISSES_CAUSES_A_WALK: event=0x85,umask=0x01
      ITLB_MISSES_WALK_ACTIVE: event=0x85,umask=0x10,cmask=1
      L1D_M_EVICT: event=0x51,umask=0x04
      L1D_REPLACEMENT: event=0x51,umask=0x01
      L2_LINES_IN_ALL: event=0xf1,umask=0x1f
      L2_RQSTS_MISS: event=0x24,umask=0x3f
      L2_TRANS_ALL_REQUESTS: event=0xf0,umask=0x80
      L2_TRANS_L2_WB: event=0xf0,umask=0x40
      MEM_INST_RETIRED_ALL_LOADS: event=0xd0,umask=0x81
      MEM_INST_RETIRED_ALL_STORES: event=0xd0,umask=0x82
      MEM_LOAD_RETIRED_L3_HIT: event=0xd1,umask=0x04
      MEM_LOAD_RETIRED_L3_MISS: event=0xd1,umask=0x20
      OFFCORE_RESPONSE_0_OPTIONS: event=0xb7,umask=0x01
      OFFCORE_RESPONSE_1_OPTIONS: event=0xbb,umask=0x01
      UOPS_EXECUTED_STALL_CYCLES: event=0xb1,umask=0x01,cmask=1,inv=1
      UOPS_EXECUTED_USED_CYCLES: event=0xb1,umask=0x01,cmask=1
      UOPS_ISSUED_ANY: event=0x0e,umask=0x01
      UOPS_ISSUED_STALL_CYCLES: event=0x0e,umask=0x01,cmask=1,inv=1
      UOPS_ISSUED_USED_CYCLES: event=0x0e,umask=0x01,cmask=1
      UOPS_RETIRED_ALL: event=0xc2,umask=0x01
      UOPS_RETIRED_RETIRE_SLOTS: event=0xc2,umask=0x02
      UOPS_RETIRED_STALL_CYCLES: event=0xc2,umask=0x01,cmask=1,inv=1
      UOPS_RETIRED_USED_CYCLES: event=0xc2,umask=0x01,cmask=1
  CBOX#C:
    pmu: uncore_cha
    counters: 4
    options:
      state: {term: filter_state, bits: 10}
      tid: {term: filter_tid, bits: 9}
    events:
      LLC_LOOKUP_DATA_READ: event=0x34,umask=0x03
      LLC_VICTIMS_M_STATE: event=0x37,umask=0x01
  MBOX#C:
    events:
      CAS_COUNT_RD: event=0x04,umask=0x03
      CAS_COUNT_WR: event=0x04,umask=0x0c
      PMM_CMD1_RD: event=0xea,umask=0x02
      PMM_CMD1_WR: event=0xea,umask=0x04
  M2M#C: {pmu: uncore_m2m, counters: 4}
  SBOX#C:
    pmu: uncore_upi
    counters: 4
    events:
      RXL_FLITS_ALL_DATA: event=0x03,umask=0x0f
      TXL_FLITS_ALL_DATA: event=0x02,umask=0x0f
  RBOX#C: {pmu: uncore_m3upi, counters: 3}
  IBOX#C: {pmu: uncore_iio, counters: 4}
  IRP#C: {pmu: uncore_irp, counters: 2}
  WBOX: {pmu: uncore_pcu, counters: 4}
fixed:
  UBOXFIX: {names: UNCORE_CLOCK, event: uncore_ubox/event=0xff/}
