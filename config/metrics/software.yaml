collector: software
help: The kernel's own counts, which a virtual machine without a PMU also has.
priority: 50
on_every_socket: true
granularities: {socket: [], numa_node: [numa_node], cpu: [numa_node, cpu]}
default_granularity: numa_node
metrics:
  pmu_cpu_context_switches_total:
    help: Switches from one task to another.
    by: core_type
    series: {role: context_switches}
  pmu_cpu_migrations_total:
    help: Tasks that arrived from another CPU.
    by: core_type
    series: {role: migrations}
  pmu_cpu_page_faults_total:
    help: Page faults, minor and major.
    by: core_type
    series: {role: page_faults}
  pmu_cpu_tsc_cycles_total:
    help: Ticks of the time stamp counter, busy or idle, added up over the CPUs.
    by: core_type
    series: {role: tsc_cycles, optional: true}

events:  # The numbers are those of enum perf_sw_ids.
  sw_page_faults: software/config=2/
  sw_context_switches: software/config=3/
  sw_migrations: software/config=4/
  msr_tsc: msr/tsc/
  grouped_tsc: {event: msr/tsc/, read_with: software}
roles:
  context_switches: sw_context_switches
  migrations: sw_migrations
  page_faults: sw_page_faults
  tsc_cycles: [grouped_tsc, msr_tsc]  # Older recordings have only the second.
