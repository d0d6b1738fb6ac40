collector: flops
help: Floating-point operations of the cores.
on_by_default: false
gives_way: true
priority: 15
on_every_socket: true
granularities: {socket: [], numa_node: [numa_node], cpu: [numa_node, cpu], cgroup: [cgroup]}
default_granularity: numa_node
options:
  precisions:
    kind: list
    choices: [double, single, half]
    default: [double, single]
    selects: precision
    help: Which of `double`, `single` and `half` to count; by default the first two.
metrics:
  pmu_cpu_floating_point_operations_total:
    help: Floating-point operations retired. A vector counts for each element, and a fused
      multiply-add twice.
    series:
      - {role: double_flops, labels: {precision: double}}
      - {role: single_flops, labels: {precision: single}}
      - {role: half_flops, labels: {precision: half}}
      - {role: flops_of_any_precision, instead_of: double_flops}
