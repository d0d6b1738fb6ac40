name: broadwell-de
title: Intel Broadwell-DE
extends: broadwell-ep
match: {vendor: GenuineIntel, family: 6, models: 0x56, gives_way: true}
checked: event_list
off_by_default:
  io:
units:
  uncore_cbox: {slice_kibibytes: 1536}
  uncore_qpi:
  uncore_r3qpi:
  uncore_sbox:
roles:
  link_transmit_bytes: &one_socket {unsupported: this processor has no link to another socket}
  link_receive_bytes: *one_socket
  link_transmit_busy_seconds: *one_socket
  remote_read_bytes: *one_socket
  llc_read_misses: &no_opcodes {unsupported: "the event list gives no opcodes for this processor's cache filter"}
  llc_read_miss_occupancy: *no_opcodes
  io_read_bytes: *no_opcodes
  io_written_bytes: *no_opcodes
