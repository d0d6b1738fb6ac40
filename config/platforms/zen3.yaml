name: zen3
title: AMD EPYC and Threadripper with Zen 3
extends: zen
match: {vendor: AuthenticAMD, family: 0x19, models: 0x00-0x0f}
checked: lab
likwid: zen3
units:
  amd_df: {counters: 4, once_per_socket: true}
  hsmp: {driver: amd_hsmp, since_linux: "5.18"}
events:
  ls_smi_rx: {event: cpu/event=0x2b/, boxes: one_per_machine}
  msr_aperf: msr/aperf/
  xi_sys_fill_latency: amd_l3/event=0x90/
  xi_ccx_sdp_req1: amd_l3/event=0x9a,umask=0xff/
  remote_outbound_data_controller_0:
    event: amd_df/event=0x7c7,umask=0x02/
    repeat: {label: link, count: 4, term: event, step: 0x40}
  dram_channel_data_controller_0:
    event: amd_df/event=0x07,umask=0x38/
    repeat: &channels {label: [controller, channel], count: 8, term: event, step: 0x40}
  # Its parts, as the AMD scripts of Meta's DCPerf count them.
  dram_channel_read_requests_0: {event: "amd_df/event=0x07,umask=0x30/", repeat: *channels}
  dram_channel_cancelled_reads_0: {event: "amd_df/event=0x07,umask=0x02/", repeat: *channels}
  dram_channel_writes_0: {event: "amd_df/event=0x07,umask=0x08/", repeat: *channels}
probes:
  ddr_channels: {activity: dram_channel_data_controller_0}
roles:
  ddr_read_bytes: 64 * (dram_channel_read_requests_0 - dram_channel_cancelled_reads_0)
  ddr_written_bytes: 64 * dram_channel_writes_0
  ddr_transfers_per_second:
    unsupported: this generation has no counter for the memory clock
    fix: set `collectors.memory.peak_bytes_per_second`
  link_transmit_bytes: "32 * remote_outbound_data_controller_0 if #num_packages > 1 else #NA"
  llc_read_misses: l3_lookup_state.l3_miss
  # The latency counts sixteens of the cores' cycles, whose clock while busy is APERF over MPERF
  # times that of the time stamp counter.
  llc_read_miss_wait_seconds: >-
    llc_read_misses * 16 * d_ratio(xi_sys_fill_latency, xi_ccx_sdp_req1) *
    d_ratio(msr_mperf, msr_aperf) * duration_time / tsc
  power_limited_seconds: &untold {unsupported: "this generation's HSMP does not tell what limits the clock"}
  heat_limited_seconds: *untold
  prochot_seconds: hsmp_prochot
  smis_on_one_cpu: ls_smi_rx
