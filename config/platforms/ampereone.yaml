name: ampereone
title: AmpereOne
extends: ampereone-x
match: {vendor: "0xc0", models: 0xac3, gives_way: true}
checked: event_list
units:
  ampere_mcu_pmu:
events:
  from_port_0:
    event: "arm_cmn/watchpoint_up,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: &controllers {label: controller, term: nodeid, values: [0, 56, 896, 952]}
  from_port_1:
    event: "arm_cmn/watchpoint_up,wp_dev_sel=1,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: *controllers
  to_port_0:
    event: "arm_cmn/watchpoint_down,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: *controllers
  to_port_1:
    event: "arm_cmn/watchpoint_down,wp_dev_sel=1,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: *controllers
roles:
  ddr_read_bytes: 32 * (from_port_0 + from_port_1)
  ddr_written_bytes: 32 * (to_port_0 + to_port_1)
