name: zen4
title: AMD EPYC and Threadripper with Zen 4
extends: zen
match: {vendor: AuthenticAMD, family: 0x19, models: [0x10-0x1f, 0xa0-0xaf]}
checked: lab
likwid: zen4
off_by_default:
  topdown: its events do not fit a core's six counters beside instructions and cycles
  cache:
    roles: [local_read_bytes, remote_read_bytes]
    reason: the 24 events for local and remote reads do not fit the data fabric's 16 counters
  io:
    reason: its events do not fit the data fabric's counters beside the others'
    unless_it_fits: true
units:
  amd_df: {counters: 16, once_per_socket: true}
  amd_umc:
    counters: 4
    number_label: channel
    per_controller: 1
    numbered_across_sockets: true
    once_per_socket: true
    max_rate: 8e9
    wraps_in: 4h
    sticks_at_bits: 48  # Linux resets them in time only from commit 2492e5aba2be.
    driver: amd_uncore
    since_linux: "6.7"
  hsmp: {driver: amd_hsmp, since_linux: "5.18"}
events:
  ls_smi_rx: {event: cpu/event=0x2b/, boxes: one_per_machine}
  ex_ret_ops: cpu/event=0xc1/
  de_src_op_disp.all: cpu/event=0xaa,umask=0x07/
  de_no_dispatch_per_slot.no_ops_from_frontend: cpu/event=0x1a0,umask=0x01/
  de_no_dispatch_per_slot.backend_stalls: cpu/event=0x1a0,umask=0x1e/
  de_no_dispatch_per_slot.smt_contention: cpu/event=0x1a0,umask=0x60/
  cycles_with_no_ops_from_frontend: cpu/event=0x1a0,umask=0x01,cmask=6/
  ex_no_retire.not_complete: cpu/event=0xd6,umask=0x02/
  ex_no_retire.load_not_complete: cpu/event=0xd6,umask=0xa2/
  ex_ret_ucode_ops: cpu/event=0x1c2/
  ex_ret_brn_misp: cpu/event=0xc3/
  resyncs_or_nc_redirects: cpu/event=0x96/
  fp_ret_sse_avx_ops.all: cpu/event=0x03,umask=0x1f/
  # Without threadmask the driver puts its own defaults in place of all four selectors.
  l3_xi_sampled_latency.all: amd_l3/event=0xac,umask=0x3f,enallcores=1,enallslices=1,sliceid=3,threadmask=3/
  l3_xi_sampled_latency_requests.all: amd_l3/event=0xad,umask=0x3f,enallcores=1,enallslices=1,sliceid=3,threadmask=3/
  umc_mem_clk: amd_umc/event=0x00/
  umc_cas_cmd.rd: amd_umc/event=0x0a,rdwrmask=1/
  umc_cas_cmd.wr: amd_umc/event=0x0a,rdwrmask=2/
  local_socket_outbound_data_beats_link0:
    event: amd_df/event=0xb5f,umask=0xf3e/
    repeat: {label: link, count: 8, term: event, step: 0x40}
  local_processor_read_data_beats_cs0:
    event: amd_df/event=0x1f,umask=0x7fe/
    repeat: &channels {label: [controller, channel], count: 12, term: event, step: 0x40}
  remote_processor_read_data_beats_cs0: {event: "amd_df/event=0x1f,umask=0xbfe/", repeat: *channels}
  local_processor_write_data_beats_cs0: {event: "amd_df/event=0x1f,umask=0x7ff/", repeat: *channels}
  remote_processor_write_data_beats_cs0: {event: "amd_df/event=0x1f,umask=0xbff/", repeat: *channels}
  local_socket_upstream_read_beats_iom0:
    event: amd_df/event=0x81f,umask=0x7fe/
    repeat: &roots {label: stack, count: 4, term: event, step: 0x40}
  remote_socket_upstream_read_beats_iom0: {event: "amd_df/event=0x81f,umask=0xbfe/", repeat: *roots}
  local_socket_upstream_write_beats_iom0: {event: "amd_df/event=0x81f,umask=0x7ff/", repeat: *roots}
  remote_socket_upstream_write_beats_iom0: {event: "amd_df/event=0x81f,umask=0xbff/", repeat: *roots}
probes:
  ddr_channels: {activity: umc_cas_cmd.rd}
  fabric_channels: {activity: local_processor_read_data_beats_cs0}
  ddr_clock:
    clock: umc_mem_clk
    activity: umc_cas_cmd.rd
    megahertz: [1600, 1800, 2000, 2200, 2400, 2600, 2800, 3000, 3200]
roles:
  slots_retiring: ex_ret_ops
  slots_frontend_bound: de_no_dispatch_per_slot.no_ops_from_frontend
  slots_backend_bound: de_no_dispatch_per_slot.backend_stalls
  slots_bad_speculation: de_src_op_disp.all - ex_ret_ops
  slots_smt_contention: de_no_dispatch_per_slot.smt_contention
  slots_heavy_operations: ex_ret_ucode_ops
  slots_fetch_latency: 6 * cycles_with_no_ops_from_frontend
  slots_memory_bound: slots_backend_bound * d_ratio(ex_no_retire.load_not_complete, ex_no_retire.not_complete)
  slots_branch_mispredicts: slots_bad_speculation * d_ratio(ex_ret_brn_misp, ex_ret_brn_misp + pipeline_restarts)
  pipeline_restarts: resyncs_or_nc_redirects
  llc_read_misses: l3_lookup_state.l3_miss
  # The hardware times a sample of the misses, in units of 10 ns.
  llc_read_miss_wait_seconds: >-
    llc_read_misses * 1e-8 * d_ratio(l3_xi_sampled_latency.all, l3_xi_sampled_latency_requests.all)
  power_limited_seconds: hsmp_power_limited
  heat_limited_seconds: hsmp_heat_limited
  prochot_seconds: hsmp_prochot
  smis_on_one_cpu: ls_smi_rx
  # A kernel without amd_umc still has the fabric's side of each channel.
  ddr_read_bytes:
    - 64 * umc_cas_cmd.rd
    - 64 * (local_processor_read_data_beats_cs0 + remote_processor_read_data_beats_cs0)
  ddr_written_bytes:
    - 64 * umc_cas_cmd.wr
    - 64 * (local_processor_write_data_beats_cs0 + remote_processor_write_data_beats_cs0)
  populated_channels: [ddr_channels, fabric_channels]
  ddr_transfers_per_second: 2 * ddr_clock
  local_read_bytes: 64 * local_processor_read_data_beats_cs0
  remote_read_bytes: 64 * remote_processor_read_data_beats_cs0
  link_transmit_bytes: "64 * local_socket_outbound_data_beats_link0 if #num_packages > 1 else #NA"
  io_read_bytes: 64 * (local_socket_upstream_read_beats_iom0 + remote_socket_upstream_read_beats_iom0)
  io_written_bytes: 64 * (local_socket_upstream_write_beats_iom0 + remote_socket_upstream_write_beats_iom0)
