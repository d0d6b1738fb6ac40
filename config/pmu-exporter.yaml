# pmu-exporter needs no configuration: this file changes nothing until you remove a '#'.
# Try it with `pmu-exporter check --config.file=FILE`. Paths are relative to this file.
# docs/configuration.md describes every key.

#collectors:
#  core: {granularity: cpu}
#  memory: {granularity: channel, interval: 250ms}
#  io: {enabled: false}
#  cgroup:
#    enabled: true
#    patterns: [/system.slice/*.service, /system.slice/slurmstepd.scope/job_*]
#    exclude: [/system.slice/systemd-*]
#    max_cgroups: 128

# Under sub-NUMA clustering: for each socket, the node of each of its memory controllers.
#memory_controller_nodes: {0: [0, 0, 1, 1], 1: [2, 2, 3, 3]}

#count_isolated_cpus: true

#web:
#  listen_address: ":10768"
#  telemetry_path: /metrics

#log: {level: info, format: text}
