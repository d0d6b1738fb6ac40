name: zen5
title: AMD EPYC and Threadripper with Zen 5
extends: zen4
match: {vendor: AuthenticAMD, family: 0x1a, models: 0x00-0x1f}
checked: lab
likwid: zen5
events:
  # The fabric's events are those of amdzen5/data-fabric.json, in kernels after Linux 6.12.
  link_outbound_data_beats_0:
    event: amd_df/event=0xd5f,umask=0xf3e/
    repeat: &links {label: link, count: 6, term: event, step: 0x40}
  link_inbound_data_beats_0: {event: "amd_df/event=0xd5f,umask=0xf3f/", repeat: *links}
  local_socket_upstream_read_beats_iom0:
    event: amd_df/event=0x81f,umask=0x7fe/
    repeat: &roots {label: stack, count: 8, term: event, step: 0x40}
  remote_socket_upstream_read_beats_iom0: {event: "amd_df/event=0x81f,umask=0xbfe/", repeat: *roots}
  local_socket_upstream_write_beats_iom0: {event: "amd_df/event=0x81f,umask=0x7ff/", repeat: *roots}
  remote_socket_upstream_write_beats_iom0: {event: "amd_df/event=0x81f,umask=0xbff/", repeat: *roots}
roles:
  link_transmit_bytes: "64 * link_outbound_data_beats_0 if #num_packages > 1 else #NA"
  link_receive_bytes: "64 * link_inbound_data_beats_0 if #num_packages > 1 else #NA"
