name: ampereone-x
title: AmpereOne X and M
extends: ampere
match: {vendor: "0xc0", models: 0xac4, gives_way: true}
checked: event_list
units:
  cpu: {counters: 10}
  ampere_mcu_pmu: {driver: ampere_cspmu, since_linux: "6.7"}
events:
  STALL_SLOT_BACKEND: cpu/event=0x3d/
  OP_RETIRED: cpu/event=0x3a/
  OP_SPEC: cpu/event=0x3b/
  rd_rda_sent: ampere_mcu_pmu/rd_rda_sent/
  wr_wra_sent: ampere_mcu_pmu/wr_wra_sent/
  from_link:
    event: "arm_cmn/watchpoint_up,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: &links {label: link, term: nodeid, values: [24, 920]}
  to_link:
    event: "arm_cmn/watchpoint_down,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: *links
off_by_default:
  topdown: {reason: its events do not fit the counters that this instance has, unless_it_fits: true}
roles:
  slots_retiring: OP_RETIRED
  slots_bad_speculation: OP_SPEC - OP_RETIRED
  slots_backend_bound: STALL_SLOT_BACKEND
  slots_frontend_bound: 4 * CPU_CYCLES - OP_SPEC - STALL_SLOT_BACKEND
  # Only root can tell the X's eight channels from the M's twelve, so no watchpoint can be placed.
  # The mesh gives the bytes, and the controllers' commands how many of them are reads.
  ddr_read_bytes: mesh_memory_bytes * d_ratio(rd_rda_sent, rd_rda_sent + wr_wra_sent)
  ddr_written_bytes: mesh_memory_bytes * d_ratio(wr_wra_sent, rd_rda_sent + wr_wra_sent)
  link_receive_bytes: "32 * from_link if #num_packages > 1 else #NA"
  link_transmit_bytes: "32 * to_link if #num_packages > 1 else #NA"
