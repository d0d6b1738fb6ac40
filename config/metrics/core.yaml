collector: core
help: Instructions, cycles and last-level cache traffic of the cores.
priority: 60
on_every_socket: true
granularities: {socket: [], numa_node: [numa_node], cpu: [numa_node, cpu]}
default_granularity: numa_node
metrics:
  pmu_cpu_instructions_total:
    help: Instructions retired, in user and kernel mode.
    by: core_type
    series: {role: instructions}
  pmu_cpu_cycles_total:
    help: Clock cycles in which a CPU was not halted.
    by: core_type
    series: {role: cycles}
  pmu_cpu_reference_cycles_total:
    help: Cycles at the nominal frequency in which a CPU was not halted.
    by: core_type
    series: {role: reference_cycles}
  pmu_cpu_llc_references_total:
    help: Requests from the cores to the last-level cache.
    by: core_type
    series: {role: llc_references}
  pmu_cpu_llc_misses_total:
    help: Requests from the cores that missed the last-level cache.
    by: core_type
    series: {role: llc_misses}
