name: icelake-d
title: Intel Ice Lake-D
extends: icelake-sp
match: {vendor: GenuineIntel, family: 6, models: 0x6c, gives_way: true}
checked: event_list
likwid: icelake-sp
units:
  uncore_imc: {unwired: []}  # A controller can have all three of its channels.
  uncore_upi:
  uncore_m3upi:
roles:
  link_transmit_bytes: &one_socket {unsupported: this processor has no link to another socket}
  link_receive_bytes: *one_socket
  link_transmit_busy_seconds: *one_socket
  remote_read_bytes: *one_socket
  pmem_read_bytes: &no_optane {unsupported: this processor takes no Optane modules}
  pmem_written_bytes: *no_optane
