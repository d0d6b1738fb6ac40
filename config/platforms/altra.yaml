name: altra
title: Ampere Altra and Altra Max
extends: ampere
match: {vendor: "0x41", models: 0xd0c, pmus: "arm_dmc620_*", gives_way: true}
events:
  from_memory:
    event: &up "arm_cmn/watchpoint_up,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: &channels {label: [controller, channel], term: nodeid, values: [8, 16, 24, 32, 456, 464, 472, 480]}
  to_memory:
    event: &down "arm_cmn/watchpoint_down,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1/"
    repeat: *channels
  from_link: {event: *up, repeat: &links {label: link, term: nodeid, values: [0, 448]}}
  to_link: {event: *down, repeat: *links}
roles:
  # The Max has 96 cores or more, on a mesh whose numbers are not published.
  bytes_of_a_flit:
    - "32 if #num_cpus <= 80 * #num_packages else #NA"
    - {unsupported: "the places of the memory controllers and links on the Altra Max's mesh are not known"}
  ddr_read_bytes: bytes_of_a_flit * from_memory
  ddr_written_bytes: bytes_of_a_flit * to_memory
  link_receive_bytes: "bytes_of_a_flit * from_link if #num_packages > 1 else #NA"
  link_transmit_bytes: "bytes_of_a_flit * to_link if #num_packages > 1 else #NA"
