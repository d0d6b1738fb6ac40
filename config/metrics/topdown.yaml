collector: topdown
help: Where the cores' pipeline slots go, by the top-down method.
priority: 20
on_every_socket: true
granularities: {socket: [], numa_node: [numa_node], cpu: [numa_node, cpu]}
default_granularity: numa_node
metrics:
  pmu_topdown_slots_total:
    help: Pipeline slots, by what became of them. The categories add up to all slots.
    worked_out_by: cpu  # Arm shares slots out by ratios, which differ with each CPU's work.
    by: core_type
    series:
      - {role: slots_retiring, labels: {category: retiring}}
      - {role: slots_bad_speculation, labels: {category: bad_speculation}}
      - {role: slots_frontend_bound, labels: {category: frontend_bound}}
      - {role: slots_backend_bound, labels: {category: backend_bound}}
      - {role: slots_smt_contention, labels: {category: smt_contention}, optional: true}
  pmu_topdown_level2_slots_total:
    help: The same slots, with each category of level 1 split in two.
    worked_out_by: cpu  # So does AMD at this level.
    by: core_type
    series:
      - {role: slots_heavy_operations, labels: {category: heavy_operations}, optional: true}
      - {role: slots_light_operations, labels: {category: light_operations}, optional: true}
      - {role: slots_branch_mispredicts, labels: {category: branch_mispredicts}, optional: true}
      - {role: slots_machine_clears, labels: {category: machine_clears}, optional: true}
      - {role: slots_fetch_latency, labels: {category: fetch_latency}, optional: true}
      - {role: slots_fetch_bandwidth, labels: {category: fetch_bandwidth}, optional: true}
      - {role: slots_memory_bound, labels: {category: memory_bound}, optional: true}
      - {role: slots_core_bound, labels: {category: core_bound}, optional: true}
      - {role: slots_resource_bound, labels: {category: resource_bound}, optional: true}

roles:  # A platform gives one half of each pair, and the other is the rest.
  slots_light_operations: slots_retiring - slots_heavy_operations
  slots_machine_clears: slots_bad_speculation - slots_branch_mispredicts
  slots_fetch_bandwidth: slots_frontend_bound - slots_fetch_latency
  slots_core_bound: slots_backend_bound - slots_memory_bound
