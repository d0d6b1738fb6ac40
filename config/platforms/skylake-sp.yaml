name: skylake-sp
title: Intel Skylake-SP
extends: xeon-scalable
match: {vendor: GenuineIntel, family: 6, models: 0x55}
checked: event_list
registers: skylake-sp
likwid: skylake-sp
off_by_default:
  topdown: its events would leave a core no general counter
units:
  cpu: {counters: 4, counters_without_smt: 8}
  uncore_imc: {per_controller: 3}
  uncore_cha: {one_filter: true}
  uncore_m3upi: {counters: 3}
  uncore_iio:
    restricted:
      - {events: 0x83, counters: 0-1}
      - {events: [0x88, 0x95, 0xc0, 0xc5, 0xd4, 0xd5], counters: 2-3}
    ports: {count: 4, first_device: 0, chipset_stack: 0}
  # 36 bits of 4 bytes at 16 GB/s, which is quicker than the kernel's own timer.
  uncore_iio_free_running: {wraps_in: 17s}
quirks: {families: [uncore_m2m, uncore_upi], writes_lower_half: true}
events:
  CPU_CLK_UNHALTED.THREAD_P_ANY: {event: "cpu/event=0x3c,any=1/", whole_core: true}
  INT_MISC.RECOVERY_CYCLES: cpu/event=0x0d,umask=0x01/
  INT_MISC.RECOVERY_CYCLES_ANY: {event: "cpu/event=0x0d,umask=0x01,any=1/", whole_core: true}
  IDQ_UOPS_NOT_DELIVERED.CORE: cpu/event=0x9c,umask=0x01/
  UOPS_ISSUED.ANY: cpu/event=0x0e,umask=0x01/
  UOPS_RETIRED.RETIRE_SLOTS: cpu/event=0xc2,umask=0x02/
  UNC_M_CAS_COUNT.RD: uncore_imc/event=0x04,umask=0x03/
  UNC_M_CAS_COUNT.WR: uncore_imc/event=0x04,umask=0x0c/
  UNC_M_CLOCKTICKS: uncore_imc/event=0x00/
  UNC_U_CLOCKTICKS: uncore_ubox/event=0xff/
  # The opcode filter is the upper half of config1.
  UNC_CHA_TOR_INSERTS.IA_MISS_DRD: uncore_cha/event=0x35,umask=0x21,config1=0x4043300000000/
  UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD: uncore_cha/event=0x36,umask=0x21,config1=0x4043300000000/
  UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.ALL_PARTS: uncore_iio/event=0x83,umask=0x04,ch_mask=0x0f,fc_mask=7/
  UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.ALL_PARTS: uncore_iio/event=0x83,umask=0x01,ch_mask=0x0f,fc_mask=7/
  UNC_IIO_BANDWIDTH_IN.PART0_FREERUN:
    event: uncore_iio_free_running/event=0xff,umask=0x20/
    repeat: {label: port, count: 4, term: umask, step: 1}
probes:
  ddr_clock:
    clock: UNC_M_CLOCKTICKS
    activity: UNC_M_CAS_COUNT.RD
    megahertz: [933, 1066.5, 1200, 1333, 1466.5, 1600]
roles:
  # With SMT both threads count the whole core's cycles, so each stands for half of them.
  all_slots: "2 * CPU_CLK_UNHALTED.THREAD_P_ANY if #smt_on else 4 * CPU_CLK_UNHALTED.THREAD_P"
  recovery_slots: "2 * INT_MISC.RECOVERY_CYCLES_ANY if #smt_on else 4 * INT_MISC.RECOVERY_CYCLES"
  slots_retiring: UOPS_RETIRED.RETIRE_SLOTS
  slots_frontend_bound: IDQ_UOPS_NOT_DELIVERED.CORE
  slots_bad_speculation: UOPS_ISSUED.ANY - UOPS_RETIRED.RETIRE_SLOTS + recovery_slots
  slots_backend_bound: all_slots - slots_retiring - slots_frontend_bound - slots_bad_speculation
  uncore_cycles: UNC_U_CLOCKTICKS
  io_port_written_bytes: 4 * UNC_IIO_BANDWIDTH_IN.PART0_FREERUN
