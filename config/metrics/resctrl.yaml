collector: resctrl
help: Memory traffic and cache occupancy of the resctrl groups that exist.
priority: 10
workloads: resctrl_groups
options:
  max_groups:
    kind: count
    default: 32
    help: The most groups that get series; 32 by default.
metrics:
  pmu_resctrl_memory_bytes_total:
    help: Bytes that the group moved between this cache and any memory.
    by: [resctrl_group, cache_id, numa_node]
    series: {role: resctrl_total_bytes, optional: true}
  pmu_resctrl_local_memory_bytes_total:
    help: Bytes that the group moved between this cache and its local memory.
    by: [resctrl_group, cache_id, numa_node]
    series: {role: resctrl_local_bytes, optional: true}
  pmu_resctrl_llc_occupancy_bytes:
    help: Bytes of this last-level cache that the group holds.
    type: gauge
    by: [resctrl_group, cache_id, numa_node]
    series: {role: resctrl_occupied_bytes, optional: true}
  pmu_resctrl_groups:
    help: Groups that exist, by whether they have series or are over the cap.
    type: gauge
    counts_workloads: true
    series:
      - {role: counted, labels: {state: counted}}
      - {role: skipped, labels: {state: skipped}}

events:
  mbm_total_bytes: resctrl/mbm_total_bytes/
  mbm_local_bytes: resctrl/mbm_local_bytes/
  llc_occupancy: resctrl/llc_occupancy/
roles:
  resctrl_total_bytes: mbm_total_bytes
  resctrl_local_bytes: mbm_local_bytes
  resctrl_occupied_bytes: llc_occupancy
