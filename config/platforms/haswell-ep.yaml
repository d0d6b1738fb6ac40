name: haswell-ep
title: Intel Haswell-EP
extends: xeon
match: {vendor: GenuineIntel, family: 6, models: 0x3f}
checked: lab
registers: haswell-ep
likwid: haswell-ep
off_by_default:
  topdown: its events would leave a core no general counter
  io: a cache slice has one filter, which memory latency uses
units:
  cpu: {counters: 4, counters_without_smt: 8}
  uncore_imc: {per_controller: 4}
  uncore_cbox:
    counters: 4
    one_filter: true
    slice_kibibytes: 2560
    restricted: {events: [0x11, 0x36], counters: 0}
    max_rate: 1e13
    driver: intel_uncore
  uncore_ha: {counters: 4, max_rate: 1e11, driver: intel_uncore}
  uncore_qpi: {counters: 4, number_label: link, max_rate: 1e11, driver: intel_uncore}
  uncore_irp: {counters: 4}
  uncore_r2pcie: {counters: 4}
  uncore_r3qpi: {counters: 3}
  uncore_sbox: {counters: 4}
events:
  CPU_CLK_UNHALTED.THREAD_P_ANY: {event: "cpu/event=0x3c,any=1/", whole_core: true}
  INT_MISC.RECOVERY_CYCLES: cpu/event=0x0d,umask=0x03,cmask=1/
  INT_MISC.RECOVERY_CYCLES_ANY: {event: "cpu/event=0x0d,umask=0x03,cmask=1,any=1/", whole_core: true}
  IDQ_UOPS_NOT_DELIVERED.CORE: cpu/event=0x9c,umask=0x01/
  UOPS_ISSUED.ANY: cpu/event=0x0e,umask=0x01/
  UOPS_RETIRED.RETIRE_SLOTS: cpu/event=0xc2,umask=0x02/
  UNC_M_CAS_COUNT.RD: uncore_imc/event=0x04,umask=0x03/
  UNC_M_CAS_COUNT.WR: uncore_imc/event=0x04,umask=0x0c/
  UNC_M_DCLOCKTICKS: uncore_imc/event=0x00/
  ubox_fixed_clock: uncore_ubox/event=0xff/
  LLC_MISSES.DATA_READ: uncore_cbox/event=0x35,umask=0x03,filter_opc=0x182/
  UNC_C_TOR_OCCUPANCY.LLC_DATA_READ: uncore_cbox/event=0x36,umask=0x03,filter_opc=0x182/
  LLC_REFERENCES.PCIE_READ: uncore_cbox/event=0x35,umask=0x01,filter_opc=0x19e/
  # Without tid_en the driver drops the thread filter, and the cores' writes are counted too.
  LLC_REFERENCES.PCIE_WRITE: uncore_cbox/event=0x35,umask=0x01,filter_opc=0x1c8,filter_tid=0x3e,tid_en=1/
  UNC_H_REQUESTS.READS_LOCAL: uncore_ha/event=0x01,umask=0x01/
  UNC_H_REQUESTS.READS_REMOTE: uncore_ha/event=0x01,umask=0x02/
  UNC_P_CLOCKTICKS: uncore_pcu/event=0x00/
  UNC_Q_CLOCKTICKS: uncore_qpi/event=0x14/
  UNC_Q_TxL_FLITS_G0.DATA: uncore_qpi/event=0x00,umask=0x02/
  UNC_Q_TxL_FLITS_G0.NON_DATA: uncore_qpi/event=0x00,umask=0x04/
  UNC_Q_RxL_FLITS_G1.DRS_DATA: uncore_qpi/event=0x102,umask=0x08/
  UNC_Q_RxL_FLITS_G2.NCB_DATA: uncore_qpi/event=0x103,umask=0x04/
probes:
  ddr_clock: {clock: UNC_M_DCLOCKTICKS, activity: UNC_M_CAS_COUNT.RD, megahertz: [666.5, 800, 933, 1066.5, 1200]}
  # A quarter of the transfer rate: 6.4 to 9.6 GT/s.
  link_clock: {clock: UNC_Q_CLOCKTICKS, megahertz: [1600, 1800, 2000, 2400]}
roles:
  # With SMT both threads count the whole core's cycles, so each stands for half of them.
  all_slots: "2 * CPU_CLK_UNHALTED.THREAD_P_ANY if #smt_on else 4 * CPU_CLK_UNHALTED.THREAD_P"
  recovery_slots: "2 * INT_MISC.RECOVERY_CYCLES_ANY if #smt_on else 4 * INT_MISC.RECOVERY_CYCLES"
  slots_retiring: UOPS_RETIRED.RETIRE_SLOTS
  slots_frontend_bound: IDQ_UOPS_NOT_DELIVERED.CORE
  slots_bad_speculation: UOPS_ISSUED.ANY - UOPS_RETIRED.RETIRE_SLOTS + recovery_slots
  slots_backend_bound: all_slots - slots_retiring - slots_frontend_bound - slots_bad_speculation
  uncore_cycles: ubox_fixed_clock
  llc_read_misses: LLC_MISSES.DATA_READ
  llc_read_miss_occupancy: UNC_C_TOR_OCCUPANCY.LLC_DATA_READ
  local_read_bytes: 64 * UNC_H_REQUESTS.READS_LOCAL
  remote_read_bytes: 64 * UNC_H_REQUESTS.READS_REMOTE
  link_transmit_bytes: 8 * UNC_Q_TxL_FLITS_G0.DATA
  link_receive_bytes: 8 * (UNC_Q_RxL_FLITS_G1.DRS_DATA + UNC_Q_RxL_FLITS_G2.NCB_DATA)
  link_transmit_busy_seconds: (UNC_Q_TxL_FLITS_G0.DATA + UNC_Q_TxL_FLITS_G0.NON_DATA) / link_clock
  io_read_bytes: 64 * LLC_REFERENCES.PCIE_READ
  io_written_bytes: 64 * LLC_REFERENCES.PCIE_WRITE
  pcu_cycles: UNC_P_CLOCKTICKS
