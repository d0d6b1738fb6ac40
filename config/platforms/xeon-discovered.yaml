# What the Xeons whose uncore lists itself in a discovery table share. It matches no processor
# itself. A kernel that is older than the processor names those units by their type numbers.
name: xeon-discovered
extends: xeon-scalable
units:
  cpu:
    counters: 8
    fixed:
      - {config: [0xc0, 0x300, 0x400]}
      - {config: 0x3c, watchdog: true}
      - {config: [0x8000, 0x8100, 0x8200, 0x8300, 0x8400, 0x8500, 0x8600, 0x8700], leader: 0x400}
    restricted:
      events: [0x01-0x2d, 0x2f-0x3b, 0x3d-0x8f, 0xd0-0xdf]
      counters: 0-3
  uncore_cha: {other_names: uncore_type_0}
  uncore_iio:
    other_names: uncore_type_1
    ports: {count: 8, first_device: 1}
  uncore_imc: {other_names: uncore_type_6}
  uncore_imc_free_running:
  uncore_pcu: {other_names: uncore_type_4}
  uncore_ubox: {driver: direct}
  uncore_upi: {other_names: uncore_type_8}
  uncore_cxlcm:
    counters: 8
    restricted: [{events: [0x02, 0x05], counters: 0-3}, {events: [0x40-0x43, 0x4b, 0x52], counters: 4-7}]
    max_rate: 1e11
  uncore_cxldp: {counters: 4, max_rate: 1e11}
events:
  # By their aliases: a kernel or hypervisor without the feature may take the codes and count nothing.
  topdown_retiring: cpu/topdown-retiring/
  topdown_bad_spec: cpu/topdown-bad-spec/
  topdown_fe_bound: cpu/topdown-fe-bound/
  topdown_be_bound: cpu/topdown-be-bound/
  topdown_heavy_ops: cpu/topdown-heavy-ops/
  topdown_br_mispredict: cpu/topdown-br-mispredict/
  topdown_fetch_lat: cpu/topdown-fetch-lat/
  topdown_mem_bound: cpu/topdown-mem-bound/
  INT_MISC.UOP_DROPPING: cpu/event=0xad,umask=0x10/
  UNC_M_CLOCKTICKS: uncore_imc/event=0x01,umask=0x01/
  UNC_P_CLOCKTICKS: uncore_pcu/event=0x01/
  FP_ARITH_INST_RETIRED2.SCALAR_HALF: cpu/event=0xcf,umask=0x01/
  FP_ARITH_INST_RETIRED2.128B_PACKED_HALF: cpu/event=0xcf,umask=0x04/
  FP_ARITH_INST_RETIRED2.256B_PACKED_HALF: cpu/event=0xcf,umask=0x08/
  FP_ARITH_INST_RETIRED2.512B_PACKED_HALF: cpu/event=0xcf,umask=0x10/
roles:
  half_flops: >-
    FP_ARITH_INST_RETIRED2.SCALAR_HALF + 8 * FP_ARITH_INST_RETIRED2.128B_PACKED_HALF +
    16 * FP_ARITH_INST_RETIRED2.256B_PACKED_HALF + 32 * FP_ARITH_INST_RETIRED2.512B_PACKED_HALF
  # The hardware books dropped micro-operations to the front end; they are bad speculation.
  slots_retiring: topdown_retiring
  slots_frontend_bound: topdown_fe_bound - INT_MISC.UOP_DROPPING
  slots_backend_bound: topdown_be_bound
  slots_bad_speculation: topdown_bad_spec + INT_MISC.UOP_DROPPING
  slots_heavy_operations: topdown_heavy_ops
  slots_branch_mispredicts: topdown_br_mispredict
  slots_fetch_latency: topdown_fetch_lat - INT_MISC.UOP_DROPPING
  slots_memory_bound: topdown_mem_bound
  # A slice has four counters. Its clock and the two events for latency go first.
  local_read_bytes: {formula: 64 * UNC_CHA_REQUESTS.READS_LOCAL, multiplexes: true}
  remote_read_bytes: {formula: 64 * UNC_CHA_REQUESTS.READS_REMOTE, multiplexes: true}
