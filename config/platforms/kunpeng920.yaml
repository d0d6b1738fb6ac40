# Top-down is that of pmu-events/arch/arm64/hisilicon/hip08 in Linux. A command of the first version
# of the memory controller is 32 bytes in openEuler's A-Tune; the second's is not published.
name: kunpeng920
title: HiSilicon Kunpeng 920
extends: arm
match: {vendor: "0x48", models: 0xd01, gives_way: true}
checked: event_list
units:
  arm_cmn:
  hisi_ddrc: {driver: hisi_uncore_ddrc_pmu}
events:
  INST_SPEC: cpu/event=0x1b/
  FETCH_BUBBLE: cpu/event=0x2014/
  flux_rd: {event: hisi_ddrc/flux_rd/, alias_has: {config: 0x01}}
  flux_wr: {event: hisi_ddrc/flux_wr/, alias_has: {config: 0x00}}
roles:
  ddr_read_bytes: 32 * flux_rd
  ddr_written_bytes: 32 * flux_wr
  io_read_bytes:
  io_written_bytes:
  slots_retiring: INST_RETIRED
  slots_bad_speculation: INST_SPEC - INST_RETIRED
  slots_frontend_bound: FETCH_BUBBLE
  slots_backend_bound: 4 * CPU_CYCLES - FETCH_BUBBLE - INST_SPEC
