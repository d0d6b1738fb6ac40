# Zen 3's data fabric, of whose events for a channel only the whole is published for Zen 2.
name: zen2
title: AMD EPYC and Threadripper with Zen 2
extends: zen3
match: {vendor: AuthenticAMD, family: 0x17, models: 0x30-0x3f, gives_way: true}
checked: event_list
units:
  hsmp:
events:
  xi_ccx_sdp_req1: amd_l3/event=0x9a,umask=0x3f/
roles:
  power_limited_seconds: &no_port {unsupported: Linux has no HSMP driver for this generation}
  heat_limited_seconds: *no_port
  prochot_seconds: *no_port
  ddr_read_bytes: &unsplit {unsupported: no event is known to tell memory reads from writes here}
  ddr_written_bytes: *unsplit
  ddr_transferred_bytes: 64 * dram_channel_data_controller_0
  ddr_bytes: ddr_transferred_bytes
