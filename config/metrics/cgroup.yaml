collector: cgroup
help: CPU time, instructions, cycles and cache misses of pods, jobs, services and other cgroups.
on_by_default: false
priority: 5
workloads: cgroups
shares_counters_with: core
granularities: {machine: [], socket: [socket]}
default_granularity: machine
options:
  method:
    kind: choice
    choices: [auto, bpf, perf]
    default: auto
    help: How cgroups are counted, `bpf` or `perf`. By default, `auto`, BPF where it can be had.
  patterns:
    kind: list
    help: The cgroups to count. By default, pods, Slurm jobs, machines, containers, services and `user.slice`.
    default:
      - /kubepods.slice/kubepods-pod*.slice
      - /kubepods.slice/*/kubepods-*-pod*.slice
      - /kubepods/pod*
      - /kubepods/*/pod*
      - /system.slice/*slurmstepd.scope/*
      - "!/system.slice/*slurmstepd.scope"
      - /machine.slice/*
      - /machine/*.libvirt-qemu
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
    help: The most cgroups that are counted; by default 512 with BPF, and 64 with perf.
  keep_for:
    kind: duration
    default: 5m
    help: With BPF, how long the totals of a cgroup that has ended stay on the page; `5m` by default.
  container_links:
    kind: folder
    default: /var/log/containers
    help: Where the kubelet keeps the links that name containers; `/var/log/containers` by default.
events:
  on_cpu: cpu/cpu-clock/
roles:
  cpu_seconds: 1e-9 * on_cpu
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
  pmu_cgroup_cpu_seconds_total:
    help: Time in which a CPU ran the cgroup or one below it.
    by: cgroup
    series: {role: cpu_seconds}
  pmu_cgroup_info:
    help: What users call the cgroup. Each label but `cgroup` and `kind` is there only where it applies.
    type: gauge
    names_workloads: true
  pmu_cgroups:
    help: Cgroups that match, by whether they are counted, over a limit, or inside another match.
    type: gauge
    counts_workloads: true
    series:
      - {role: counted, labels: {state: counted}}
      - {role: skipped, labels: {state: skipped}}
      - {role: nested, labels: {state: nested}}
