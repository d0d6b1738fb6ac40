# Sierra Forest's cores and uncore, in one small socket.
name: grandridge
title: Intel Grand Ridge
extends: sierraforest
match: {vendor: GenuineIntel, family: 6, models: 0xb6, gives_way: true}
checked: event_list
units:
  uncore_upi:
  uncore_cxlcm:
  uncore_cxldp:
  uncore_iio_free_running:
roles:
  link_transmit_bytes: &one_socket {unsupported: this processor has no link to another socket}
  link_receive_bytes: *one_socket
  link_transmit_busy_seconds: *one_socket
  remote_read_bytes: *one_socket
  local_read_bytes: 64 * UNC_CHA_REQUESTS.READS_LOCAL
  cxl_read_bytes: &unlisted {unsupported: "the processor's event list has no event for it"}
  cxl_written_bytes: *unlisted
  io_port_written_bytes: *unlisted
  power_limited_seconds: *unlisted
  heat_limited_seconds: kernel_throttle_time
  prochot_seconds: *unlisted
  ddr_transfers_per_second:
    unsupported: how the memory clock relates to the transfer rate is not known for this processor
    fix: set `collectors.memory.peak_bytes_per_second`
