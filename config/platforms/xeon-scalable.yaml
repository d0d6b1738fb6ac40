# What the Xeons with a mesh and UPI links share. It matches no processor itself.
name: xeon-scalable
extends: xeon
units:
  uncore_cha:
    counters: 4
    restricted: {events: [0x11, 0x36], counters: 0}
    max_rate: 1e13
    driver: intel_uncore
  uncore_iio:
    counters: 4
    restricted:
      - {events: [0x02, 0x03, 0x83], counters: 0-1}
      - {events: [0x88, 0xc0, 0xc5, 0xd5], counters: 2-3}
    number_label: stack
    max_rate: 1e12
    driver: intel_uncore
  uncore_iio_free_running: {free_running: true, number_label: stack, max_rate: 1e11, driver: intel_uncore}
  uncore_upi:
    counters: 4
    number_label: link
    max_rate: 1e11
    distinct_by: UNC_UPI_CLOCKTICKS
    driver: intel_uncore
  uncore_m3upi: {counters: 4, distinct_by: UNC_M3UPI_CLOCKTICKS}
  uncore_m2m: {counters: 4}
  uncore_m2pcie: {counters: 4}
events:
  FP_ARITH_INST_RETIRED.SCALAR_DOUBLE: cpu/event=0xc7,umask=0x01/
  FP_ARITH_INST_RETIRED.SCALAR_SINGLE: cpu/event=0xc7,umask=0x02/
  FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE: cpu/event=0xc7,umask=0x04/
  FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE: cpu/event=0xc7,umask=0x08/
  FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE: cpu/event=0xc7,umask=0x10/
  FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE: cpu/event=0xc7,umask=0x20/
  FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE: cpu/event=0xc7,umask=0x40/
  FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE: cpu/event=0xc7,umask=0x80/
  UNC_P_CLOCKTICKS: uncore_pcu/event=0x00/
  UNC_CHA_REQUESTS.READS_LOCAL: uncore_cha/event=0x50,umask=0x01/
  UNC_CHA_REQUESTS.READS_REMOTE: uncore_cha/event=0x50,umask=0x02/
  UNC_CHA_TOR_INSERTS.IA_MISS_DRD: uncore_cha/event=0x35,umask=0xc817fe01/
  UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD: uncore_cha/event=0x36,umask=0xc817fe01/
  UNC_UPI_CLOCKTICKS: uncore_upi/event=0x01/
  UNC_UPI_TxL_FLITS.ALL_DATA: uncore_upi/event=0x02,umask=0x0f/
  UNC_UPI_TxL_FLITS.NON_DATA: uncore_upi/event=0x02,umask=0x97/
  UNC_UPI_RxL_FLITS.ALL_DATA: uncore_upi/event=0x03,umask=0x0f/
  UNC_M3UPI_CLOCKTICKS: uncore_m3upi/event=0x01/
  UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.ALL_PARTS: uncore_iio/event=0x83,umask=0x04,ch_mask=0xff,fc_mask=7/
  UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.ALL_PARTS: uncore_iio/event=0x83,umask=0x01,ch_mask=0xff,fc_mask=7/
  # By its code, not its alias: many kernels give the alias a scale that is eight times too small.
  UNC_IIO_BANDWIDTH_IN.PART0_FREERUN:
    event: uncore_iio_free_running/event=0xff,umask=0x20/
    repeat: {label: port, count: 8, term: umask, step: 1}
probes:
  # An eighth of the transfer rate: 9.6 to 24 GT/s.
  link_clock: {clock: UNC_UPI_CLOCKTICKS, megahertz: [1200, 1300, 1400, 1600, 1800, 2000, 2500, 3000]}
roles:
  # The events count instructions, and a fused multiply-add twice.
  double_flops: >-
    FP_ARITH_INST_RETIRED.SCALAR_DOUBLE + 2 * FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE +
    4 * FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE + 8 * FP_ARITH_INST_RETIRED.512B_PACKED_DOUBLE
  single_flops: >-
    FP_ARITH_INST_RETIRED.SCALAR_SINGLE + 4 * FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE +
    8 * FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE + 16 * FP_ARITH_INST_RETIRED.512B_PACKED_SINGLE
  pcu_cycles: UNC_P_CLOCKTICKS
  llc_read_misses: UNC_CHA_TOR_INSERTS.IA_MISS_DRD
  llc_read_miss_occupancy: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD
  local_read_bytes: 64 * UNC_CHA_REQUESTS.READS_LOCAL
  remote_read_bytes: 64 * UNC_CHA_REQUESTS.READS_REMOTE
  # The events count slots: nine carry a line, and a link has three in 5 of every 6 clocks.
  link_transmit_bytes: 64 / 9 * UNC_UPI_TxL_FLITS.ALL_DATA
  link_receive_bytes: 64 / 9 * UNC_UPI_RxL_FLITS.ALL_DATA
  link_transmit_busy_seconds: >-
    min((UNC_UPI_TxL_FLITS.ALL_DATA + UNC_UPI_TxL_FLITS.NON_DATA) / (2.5 * link_clock), duration_time)
  io_read_bytes: 4 * UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.ALL_PARTS
  io_written_bytes: 4 * UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.ALL_PARTS
  io_port_written_bytes: 32 * UNC_IIO_BANDWIDTH_IN.PART0_FREERUN
