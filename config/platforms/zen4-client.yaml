name: zen4-client
title: AMD Ryzen and EPYC 4004 with Zen 4
extends: zen4
match:
  - {vendor: AuthenticAMD, family: 0x19, models: 0x60-0x7f}
  - {vendor: AuthenticAMD, family: 0x19, models: 0x80-0x9f, gives_way: true}
checked: event_list
likwid: zen4
off_by_default:
  cache:
  io:
units:
  hsmp:
roles:
  power_limited_seconds: &no_port {unsupported: only the large EPYCs have HSMP}
  heat_limited_seconds: *no_port
  prochot_seconds: *no_port
  ddr_read_bytes: 64 * umc_cas_cmd.rd
  ddr_written_bytes: 64 * umc_cas_cmd.wr
  populated_channels:
  local_read_bytes: &unpublished {unsupported: "AMD publishes the data fabric's events only for EPYC"}
  remote_read_bytes: *unpublished
  link_transmit_bytes: *unpublished
  io_read_bytes: *unpublished
  io_written_bytes: *unpublished
