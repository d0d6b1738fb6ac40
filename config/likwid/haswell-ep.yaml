# LIKWID's haswellEP.
extends: xeon
folder: haswellEP
units:
  PMC:
    events:
      ARITH_DIVIDER_CYCLES: event=0x14,umask=0x01
      ARITH_DIVIDER_UOPS: event=0x14,umask=0x02
      AVX_INSTS_CALC: event=0xc6,umask=0x04
      BR_INST_RETIRED_ALL_BRANCHES: event=0xc4
      BR_MISP_RETIRED_ALL_BRANCHES: event=0xc5
      CPU_CLOCK_UNHALTED_TOTAL_CYCLES: event=0x3c,cmask=2,inv=1
      CYCLE_ACTIVITY_CYCLES_L1D_PENDING: event=0xa3,umask=0x08,cmask=8
      CYCLE_ACTIVITY_CYCLES_L2_PENDING: event=0xa3,umask=0x01,cmask=1
      CYCLE_ACTIVITY_CYCLES_LDM_PENDING: event=0xa3,umask=0x02,cmask=2
      CYCLE_ACTIVITY_CYCLES_NO_EXECUTE: event=0xa3,umask=0x04,cmask=4
      CYCLE_ACTIVITY_STALLS_L1D_PENDING: event=0xa3,umask=0x0c,cmask=12
      CYCLE_ACTIVITY_STALLS_L2_PENDING: event=0xa3,umask=0x05,cmask=5
      CYCLE_ACTIVITY_STALLS_LDM_PENDING: event=0xa3,umask=0x06,cmask=6
      CYCLE_ACTIVITY_STALLS_TOTAL: event=0xa3,umask=0x04,cmask=4
      DTLB_LOAD_MISSES_CAUSES_A_WALK: event=0x08,umask=0x01
      DTLB_LOAD_MISSES_WALK_DURATION: event=0x08,umask=0x10
      DTLB_STORE_MISSES_CAUSES_A_WALK: event=0x49,umask=0x01
      DTLB_STORE_MISSES_WALK_DURATION: event=0x49,umask=0x10
      ICACHE_ACCESSES: event=0x80,umask=0x03
      ICACHE_IFETCH_STALL: event=0x80,umask=0x04
      ICACHE_MISSES: event=0x80,umask=0x02
      IDQ_UOPS_NOT_DELIVERED_CORE: event=0x9c,umask=0x01
      ILD_STALL_IQ_FULL: event=0x87,umask=0x04
      INT_MISC_RECOVERY_COUNT: event=0x0d,umask=0x03,cmask=1,edge=1
      INT_MISC_RECOVERY_CYCLES: event=0x0d,umask=0x03,cmask=1
      ITLB_MISSES_CAUSES_A_WALK: event=0x85,umask=0x01
      ITLB_MISSES_WALK_DURATION: event=0x85,umask=0x10
      L1D_M_EVICT: event=0x51,umask=0x04
      L1D_REPLACEMENT: event=0x51,umask=0x01
      L2_LINES_IN_ALL: event=0xf1,umask=0x07
      L2_RQSTS_MISS: event=0x24,umask=0x3f
      L2_TRANS_ALL_REQUESTS: event=0xf0,umask=0x80
      L2_TRANS_L1D_WB: event=0xf0,umask=0x10
      L2_TRANS_L2_WB: event=0xf0,umask=0x40
      MEM_LOAD_UOPS_L3_HIT_RETIRED_XSNP_HITM: event=0xd2,umask=0x04
      MEM_LOAD_UOPS_L3_MISS_RETIRED_REMOTE_HITM: event=0xd3,umask=0x10
      MEM_LOAD_UOPS_RETIRED_ALL_ALL: event=0xd1,umask=0x3f
      MEM_LOAD_UOPS_RETIRED_L3_ALL: event=0xd1,umask=0x24
      MEM_LOAD_UOPS_RETIRED_L3_MISS: event=0xd1,umask=0x20
      MEM_UOPS_RETIRED_LOADS: event=0xd0,umask=0x81
      MEM_UOPS_RETIRED_STORES: event=0xd0,umask=0x82
      OFFCORE_RESPONSE_0_LOCAL_DRAM: event=0xb7,umask=0x01,offcore_rsp=0x600408fff
      OFFCORE_RESPONSE_0_OPTIONS: event=0xb7,umask=0x01
      OFFCORE_RESPONSE_1_OPTIONS: event=0xbb,umask=0x01
      OFFCORE_RESPONSE_1_REMOTE_DRAM: event=0xbb,umask=0x01,offcore_rsp=0x67f808fff
      UOPS_EXECUTED_PORT_PORT_0: event=0xa1,umask=0x01
      UOPS_EXECUTED_PORT_PORT_1: event=0xa1,umask=0x02
      UOPS_EXECUTED_PORT_PORT_2: event=0xa1,umask=0x04
      UOPS_EXECUTED_PORT_PORT_3: event=0xa1,umask=0x08
      UOPS_EXECUTED_PORT_PORT_4: event=0xa1,umask=0x10
      UOPS_EXECUTED_PORT_PORT_5: event=0xa1,umask=0x20
      UOPS_EXECUTED_PORT_PORT_6: event=0xa1,umask=0x40
      UOPS_EXECUTED_PORT_PORT_7: event=0xa1,umask=0x80
      UOPS_EXECUTED_STALL_CYCLES: event=0xb1,umask=0x01,cmask=1,inv=1
      UOPS_EXECUTED_THREAD: event=0xb1,umask=0x01
      UOPS_EXECUTED_USED_CYCLES: event=0xb1,umask=0x01,cmask=1
      UOPS_ISSUED_ANY: event=0x0e,umask=0x01
      UOPS_ISSUED_FLAGS_MERGE: event=0x0e,umask=0x10
      UOPS_ISSUED_STALL_CYCLES: event=0x0e,umask=0x01,cmask=1,inv=1
      UOPS_ISSUED_USED_CYCLES: event=0x0e,umask=0x01,cmask=1
      UOPS_RETIRED_ALL: event=0xc2,umask=0x01
      UOPS_RETIRED_RETIRE_SLOTS: event=0xc2,umask=0x02
      UOPS_RETIRED_STALL_CYCLES: event=0xc2,umask=0x01,cmask=1,inv=1
      UOPS_RETIRED_USED_CYCLES: event=0xc2,umask=0x01,cmask=1
  CBOX#C:
    pmu: uncore_cbox
    counters: 4
    options:
      state: {term: filter_state, bits: 7}
      opcode: {term: filter_opc, bits: 9}
      nid: {term: filter_nid, bits: 16}
      tid: {term: filter_tid, bits: 6}
    events:
      LLC_LOOKUP_ANY: event=0x34,umask=0x11
      LLC_LOOKUP_DATA_READ: event=0x34,umask=0x03
      LLC_VICTIMS_M: event=0x37,umask=0x01
  MBOX#C:
    events:
      CAS_COUNT_RD: event=0x04,umask=0x03
      CAS_COUNT_WR: event=0x04,umask=0x0c
  BBOX#C:
    pmu: uncore_ha
    counters: 4
    events:
      BYPASS_IMC_TAKEN: event=0x14,umask=0x01
      IMC_READS_NORMAL: event=0x17,umask=0x01
      IMC_WRITES_ALL: event=0x1a,umask=0x0f
  QBOX#C:
    pmu: uncore_qpi
    counters: 4
    events:
      RXL_FLITS_G0_DATA: event=0x01,umask=0x02
      RXL_FLITS_G0_NON_DATA: event=0x01,umask=0x04
      TXL_FLITS_G0_DATA: event=0x00,umask=0x02
      TXL_FLITS_G0_NON_DATA: event=0x00,umask=0x04
  SBOX#C:
    pmu: uncore_sbox
    counters: 4
    events:
      RING_BL_USED_ANY: event=0x1d,umask=0x0f
  RBOX#C: {pmu: uncore_r3qpi, counters: 3}
  IBOX#C: {pmu: uncore_irp, counters: 2}
  PBOX: {pmu: uncore_r2pcie, counters: 4}
  WBOX: {pmu: uncore_pcu, counters: 4}
fixed:
  UBOXFIX: {names: UNCORE_CLOCK, event: uncore_ubox/event=0xff/}
