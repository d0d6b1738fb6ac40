name: icelake-sp
title: Intel Ice Lake-SP
extends: xeon-scalable
match: {vendor: GenuineIntel, family: 6, models: 0x6a}
checked: lab
registers: icelake-sp
likwid: icelake-sp
units:
  cpu:
    counters: 8
    fixed:
      - {config: [0xc0, 0x300, 0x400]}
      - {config: 0x3c, watchdog: true}
      - {config: [0x8000, 0x8100, 0x8200, 0x8300], leader: 0x400}
    restricted:
      events: [0x03-0x0a, 0x1f-0x28, 0x32, 0x48-0x56, 0x60-0x8b, 0xa8-0xb0, 0xb7-0xbd, 0xd0-0xe6,
               0xef-0xf4]
      counters: 0-3
  # The kernel numbers three channels for each controller, of which two exist.
  uncore_imc: {per_controller: 3, unwired: [2, 5, 8, 11]}
  uncore_iio:
    ports: {count: 8, first_device: 2, chipset_stack: 5}
  uncore_m2pcie:
    restricted: {events: [0x14, 0x23, 0x2d], counters: 0-1}
  uncore_m3upi:
    restricted: [{events: 0x1c-0x1f, counters: 0}, {events: [0x40, 0x4e-0x50], counters: 0-2}]
quirks: {families: [uncore_m2m, uncore_upi], writes_lower_half: true}
events:
  # By their aliases: a kernel or hypervisor without the feature may take the codes and count nothing.
  topdown_retiring: cpu/topdown-retiring/
  topdown_bad_spec: cpu/topdown-bad-spec/
  topdown_fe_bound: cpu/topdown-fe-bound/
  topdown_be_bound: cpu/topdown-be-bound/
  INT_MISC.UOP_DROPPING: cpu/event=0x0d,umask=0x10/
  INT_MISC.CLEARS_COUNT: cpu/event=0x0d,umask=0x01,cmask=1,edge=1/
  imc_free_running_read: uncore_imc_free_running/event=0xff,umask=0x20/
  imc_free_running_write: uncore_imc_free_running/event=0xff,umask=0x21/
  imc_free_running_ddrt_read: uncore_imc_free_running/event=0xff,umask=0x30/
  imc_free_running_ddrt_write: uncore_imc_free_running/event=0xff,umask=0x31/
  UNC_M_CAS_COUNT.RD: uncore_imc/event=0x04,umask=0x0f/
  UNC_M_CAS_COUNT.WR: uncore_imc/event=0x04,umask=0x30/
  UNC_M_CLOCKTICKS: uncore_imc/event=0x00/
  UNC_M_PMM_RPQ_INSERTS: uncore_imc/event=0xe3/
  UNC_M_PMM_WPQ_INSERTS: uncore_imc/event=0xe7/
  UNC_U_CLOCKTICKS: uncore_ubox/event=0xff/
probes:
  ddr_clock:
    clock: UNC_M_CLOCKTICKS
    activity: UNC_M_CAS_COUNT.RD
    megahertz: [1066.5, 1200, 1333, 1466.5, 1600]
roles:
  # The hardware books dropped micro-operations to the front end, and the five slots that follow a
  # pipeline clear to bad speculation. Intel's method moves both.
  slots_retiring: topdown_retiring
  slots_frontend_bound: topdown_fe_bound - INT_MISC.UOP_DROPPING
  slots_backend_bound: topdown_be_bound + 5 * INT_MISC.CLEARS_COUNT
  slots_bad_speculation: topdown_bad_spec + INT_MISC.UOP_DROPPING - 5 * INT_MISC.CLEARS_COUNT
  # Both see the same traffic. The free-running counters take no counter, but know no channel.
  ddr_read_bytes: [64 * imc_free_running_read, 64 * UNC_M_CAS_COUNT.RD]
  ddr_written_bytes: [64 * imc_free_running_write, 64 * UNC_M_CAS_COUNT.WR]
  pmem_read_bytes: [64 * imc_free_running_ddrt_read, 64 * UNC_M_PMM_RPQ_INSERTS]
  pmem_written_bytes: [64 * imc_free_running_ddrt_write, 64 * UNC_M_PMM_WPQ_INSERTS]
  uncore_cycles: UNC_U_CLOCKTICKS
