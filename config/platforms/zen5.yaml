name: zen5
title: AMD EPYC and Threadripper with Zen 5
extends: zen4
match: {vendor: AuthenticAMD, family: 0x1a, models: 0x00-0x1f}
checked: lab
likwid: zen5
events:
  cycles_with_no_ops_from_frontend: cpu/event=0x1a0,umask=0x01,cmask=8/
  bp_redirects.resync: cpu/event=0x9f,umask=0x01/
  # The kernel's list leaves the kinds of operation, the low four bits, out of these. LIKWID sets them.
  bfloat16_flops: cpu/event=0x03,umask=0x2f/
  scalar_single_flops: cpu/event=0x03,umask=0x4f/
  packed_single_flops: cpu/event=0x03,umask=0x6f/
  scalar_double_flops: cpu/event=0x03,umask=0x8f/
  packed_double_flops: cpu/event=0x03,umask=0xaf/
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
  upstream_read_beats_io0: {event: "amd_df/event=0x81f,umask=0xffe/", repeat: *roots}
  upstream_write_beats_io0: {event: "amd_df/event=0x81f,umask=0xfff/", repeat: *roots}
  # These are the events of PerfSpect's turin.txt.
  cxl_read_beats_0:
    event: amd_df/event=0x31f,umask=0xffe/
    repeat: &cxl {label: port, count: 4, term: event, step: 0x40}
  cxl_write_beats_0: {event: "amd_df/event=0x31f,umask=0xcfd/", repeat: *cxl}
roles:
  slots_fetch_latency: 8 * cycles_with_no_ops_from_frontend
  pipeline_restarts: bp_redirects.resync
  double_flops: scalar_double_flops + packed_double_flops
  single_flops: scalar_single_flops + packed_single_flops
  half_flops: bfloat16_flops
  flops_of_any_precision:
  # Older recordings have an event for each socket's memory, which takes twice the counters.
  io_read_bytes:
    - 64 * upstream_read_beats_io0
    - 64 * (local_socket_upstream_read_beats_iom0 + remote_socket_upstream_read_beats_iom0)
  io_written_bytes:
    - 64 * upstream_write_beats_io0
    - 64 * (local_socket_upstream_write_beats_iom0 + remote_socket_upstream_write_beats_iom0)
  cxl_read_bytes: "64 * cxl_read_beats_0 if #has_cxl else #NA"
  cxl_written_bytes: "64 * cxl_write_beats_0 if #has_cxl else #NA"
  link_transmit_bytes: "64 * link_outbound_data_beats_0 if #num_packages > 1 else #NA"
  link_receive_bytes: "64 * link_inbound_data_beats_0 if #num_packages > 1 else #NA"
