collector: cgroup
help: Instructions, cycles and last-level cache misses of systemd units, pods and other cgroups.
on_by_default: false
priority: 5
workloads: cgroups
options:
  patterns:
    kind: list
    help: The cgroups to count. By default, pods, services, containers, machines and `user.slice`.
    default:
      - /kubepods.slice/kubepods-pod*.slice
      - /kubepods.slice/*/kubepods-*-pod*.slice
      - /kubepods/pod*
      - /kubepods/*/pod*
      - /machine.slice/*
      - /docker/*
      - /user.slice
      - /system.slice/*.scope
      - /system.slice/*.service
      - /system.slice/*.slice/*.service
  exclude:
    kind: list
    help: Patterns of cgroups to leave out, with all that is below them.
  max_cgroups:
    kind: count
    default: 64
    help: The most cgroups that are counted; 64 by default.
metrics:
  pmu_cgroup_instructions_total:
    help: Instructions retired by the cgroup and those below it, in user and kernel mode.
    by: cgroup
    series: {role: instructions}
  pmu_cgroup_cycles_total:
    help: Clock cycles in which a CPU ran the cgroup or one below it.
    by: cgroup
    series: {role: cycles}
  pmu_cgroup_llc_misses_total:
    help: Requests of the cgroup and those below it that missed the last-level cache.
    by: cgroup
    series: {role: llc_misses, optional: true}
  pmu_cgroups:
    help: Cgroups that match, by whether they are counted, over a limit, or inside another match.
    type: gauge
    counts_workloads: true
    series:
      - {role: counted, labels: {state: counted}}
      - {role: skipped, labels: {state: skipped}}
      - {role: nested, labels: {state: nested}}
