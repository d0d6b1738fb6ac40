# No image is published. Build one from deploy/Containerfile, and push it to your registry.
image:
  repository: localhost/pmu-exporter
  tag: ""  # The chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# pmu-exporter's configuration file, such as {collectors: {memory: {granularity: channel}}}.
config: {}
extraArgs: []
port: 10768

# BPF is for counting cgroups. SYS_ADMIN is for nodes whose kernel refuses PERFMON: Debian's and
# Ubuntu's by default, and any before Linux 5.8. Each pod looks when it starts, and the process that
# serves HTTP keeps neither. You can leave SYS_ADMIN out where no node needs it, unless the runtime is
# a CRI-O from before October 2025, whose default seccomp profile then refuses perf_event_open.
capabilities: [PERFMON, BPF, SYS_ADMIN]
seccompProfile: {type: RuntimeDefault}
# Where SELinux is enforced, as on OpenShift, give {type: spc_t}: the usual type cannot count.
seLinuxOptions: {}

# What is mounted below the node's /sys stays writable in the pod, unless Kubernetes is 1.31 or later
# and the runtime can make a whole tree read-only. These are made read-only one by one, on any
# runtime, and each must exist on every node.
readOnlyMounts: [/sys/fs/cgroup, /sys/kernel/debug]
# Follows /sys/fs/resctrl also if it is mounted after the pod has started. Every node must have that
# folder, which needs a processor with RDT or PQoS.
followResctrl: false

# The node's folder of links to containers' logs, whose names tell pods' names. The logs themselves
# are not mounted. With "", pods have no names.
containerLinks: /var/log/containers

# The node's folder for the history, of up to 128 MiB. With "", only the last hour is kept, in memory.
historyPath: /var/lib/pmu-exporter-pod

# Shares the node's /run/pmu-exporter, so that tools on the node can take the yield lock.
shareYieldLock: true

# The requests cover the defaults on 768 threads, and the limit hundreds of cgroups with queries of
# the history: see docs/performance.md. No CPU limit: a throttled reader would serve late readings.
resources:
  requests: {cpu: 10m, memory: 48Mi}
  limits: {memory: 256Mi}

nodeSelector: {kubernetes.io/os: linux}
tolerations: [{operator: Exists}]
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
updateStrategy:
  type: RollingUpdate
  rollingUpdate: {maxUnavailable: 10%}

# For such files as event catalogs.
extraVolumes: []
extraVolumeMounts: []

# These two need the Prometheus Operator. `labels` are those that your Prometheus selects by.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}
rules:
  enabled: false
  alerts: true
  # Where you publish docs/runbook.md. With it, each alert gets the annotation runbook_url.
  runbookUrl: ""
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
  annotations: {}
