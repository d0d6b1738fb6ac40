# Alerts. They need rules.yaml, and each has an entry in docs/runbook.md.
# The annotation `history` opens the live page at the moment when the condition first held.
groups:
  - name: pmu-exporter.alerts
    rules:
      - alert: PmuMemorySaturated
        expr: socket:pmu_memory_utilization:ratio > 0.75
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Memory traffic on socket {{ $labels.socket }} of {{ $labels.instance }} is
            {{ $value | humanizePercentage }} of the peak.
          runbook: docs/runbook.md#pmumemorysaturated
          history: >-
            http://{{ $labels.instance }}{{ if not (match ":[0-9]+$" $labels.instance) }}:10768{{ end }}/?at={{
            printf "min(ALERTS_FOR_STATE{alertname='PmuMemorySaturated', instance=%q}) or vector(time())" $labels.instance
            | query | first | value | printf "%.0f" }}

      # That is 15 s in five minutes. A bus that is always full has the alert above.
      - alert: PmuMemoryBursts
        expr: socket:pmu_memory_burst:ratio > 0.05 unless socket:pmu_memory_utilization:ratio > 0.75
        labels: {severity: info}
        annotations:
          summary: >-
            Memory on socket {{ $labels.socket }} of {{ $labels.instance }} was above 80% of its peak for
            {{ $value | humanizePercentage }} of the last five minutes.
          runbook: docs/runbook.md#pmumemorybursts
          history: >-
            http://{{ $labels.instance }}{{ if not (match ":[0-9]+$" $labels.instance) }}:10768{{ end }}/?at={{
            printf "min(ALERTS_FOR_STATE{alertname='PmuMemoryBursts', instance=%q}) or vector(time())" $labels.instance
            | query | first | value | printf "%.0f" }}

      - alert: PmuLinkSaturated
        expr: link:pmu_interconnect_utilization:ratio > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.link }} from socket {{ $labels.socket }} of {{ $labels.instance }} is
            busy {{ $value | humanizePercentage }} of the time.
          runbook: docs/runbook.md#pmulinksaturated

      - alert: PmuNumaImbalance
        expr: |
          instance:pmu_memory_utilization:max
            - min without (socket) (socket:pmu_memory_utilization:ratio) > 0.4
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            Memory traffic differs between the sockets of {{ $labels.instance }} by
            {{ $value | humanizePercentage }} of the peak.
          runbook: docs/runbook.md#pmunumaimbalance

      - alert: PmuRemoteMemoryHigh
        expr: instance:pmu_memory_remote:ratio > 0.4 and instance:pmu_memory_utilization:max > 0.2
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the memory reads on {{ $labels.instance }} come
            from another socket.
          runbook: docs/runbook.md#pmuremotememoryhigh

      # It needs `granularity: channel` or `controller`. A channel that has never carried anything is
      # empty, and siblings are those of one NUMA node, where that is known.
      - alert: PmuMemoryChannelUnderused
        expr: |
          (
            (rate(pmu_memory_read_bytes_total{technology="ddr", controller!=""}[5m]) and pmu_memory_read_bytes_total > 0)
              / ignoring (controller, channel) group_left ()
            quantile without (controller, channel) (0.5,
              rate(pmu_memory_read_bytes_total{technology="ddr", controller!=""}[5m]) and pmu_memory_read_bytes_total > 0
            ) < 0.7
          ) and on (job, instance, socket) socket:pmu_memory_utilization:ratio > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ with $labels.channel }}Channel {{ . }} of memory{{ else }}Memory{{ end }} controller
            {{ $labels.controller }} on socket {{ $labels.socket }} of {{ $labels.instance }} reads
            {{ $value | humanizePercentage }} of what its siblings do.
          runbook: docs/runbook.md#pmumemorychannelunderused

      - alert: PmuPowerCapped
        expr: socket:pmu_power_of_limit:ratio > 0.97
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            The {{ $labels.domain }} domain of socket {{ $labels.socket }} of {{ $labels.instance }}
            draws {{ $value | humanizePercentage }} of its power limit.
          runbook: docs/runbook.md#pmupowercapped
          history: >-
            http://{{ $labels.instance }}{{ if not (match ":[0-9]+$" $labels.instance) }}:10768{{ end }}/?at={{
            printf "min(ALERTS_FOR_STATE{alertname='PmuPowerCapped', instance=%q}) or vector(time())" $labels.instance
            | query | first | value | printf "%.0f" }}

      - alert: PmuPackageHot
        expr: pmu_package_temperature_celsius > 90
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Socket {{ $labels.socket }} of {{ $labels.instance }} is at {{ $value | humanize }} °C.
          runbook: docs/runbook.md#pmupackagehot

      # A busy processor is meant to reach its power limit, so that counts only if the clock suffers.
      - alert: PmuThrottled
        expr: |
          socket:pmu_throttled:ratio{cause!="power"} > 0.05
            or (
              socket:pmu_throttled:ratio{cause="power"} > 0.5
                and ignoring (cause) socket:pmu_cpu_cycles:rate2m
                  / sum without (numa_node, die, core_type, cpu) (rate(pmu_cpu_reference_cycles_total[2m])) < 0.9
            )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Socket {{ $labels.socket }} of {{ $labels.instance }} is held back
            {{ $value | humanizePercentage }} of the time, and the cause is {{ $labels.cause }}.
          runbook: docs/runbook.md#pmuthrottled
          history: >-
            http://{{ $labels.instance }}{{ if not (match ":[0-9]+$" $labels.instance) }}:10768{{ end }}/?at={{
            printf "min(ALERTS_FOR_STATE{alertname='PmuThrottled', instance=%q}) or vector(time())" $labels.instance
            | query | first | value | printf "%.0f" }}

      - alert: PmuSmiStorm
        expr: instance:pmu_smis:rate5m > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Firmware stops {{ $labels.instance }} {{ $value | humanize }} times a second.
          runbook: docs/runbook.md#pmusmistorm
          history: >-
            http://{{ $labels.instance }}{{ if not (match ":[0-9]+$" $labels.instance) }}:10768{{ end }}/?at={{
            printf "min(ALERTS_FOR_STATE{alertname='PmuSmiStorm', instance=%q}) or vector(time())" $labels.instance
            | query | first | value | printf "%.0f" }}

      - alert: PmuClockBelowPeers
        expr: |
          instance:pmu_busy_core_frequency_hertz:avg / on (job, model_name) group_left () (
            quantile by (job, model_name) (0.5, instance:pmu_busy_core_frequency_hertz:avg)
              and count by (job, model_name) (instance:pmu_busy_core_frequency_hertz:avg) > 2
          ) < 0.7
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            The cores of {{ $labels.instance }} run at {{ $value | humanizePercentage }} of the clock of
            other busy nodes of their model.
          runbook: docs/runbook.md#pmuclockbelowpeers

      - alert: PmuAcceleratorSaturated
        expr: engine:pmu_accelerator_utilization:ratio > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ $labels.engine }} engine of {{ $labels.device }} on {{ $labels.instance }} is busy
            {{ $value | humanizePercentage }} of the time.
          runbook: docs/runbook.md#pmuacceleratorsaturated

      # Where the defaults are multiplexed by design, only a fall below what they plan for counts.
      - alert: PmuLowCoverage
        expr: |
          collector:pmu_coverage:ratio < 0.4
            unless collector:pmu_coverage:ratio >= 0.4 * pmu_collector_planned_coverage_ratio
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            The {{ $labels.collector }} collector on {{ $labels.instance }} counts only
            {{ $value | humanizePercentage }} of the time, and estimates the rest.
          runbook: docs/runbook.md#pmulowcoverage

      - alert: PmuCgroupsSkipped
        expr: pmu_cgroups{state="skipped"} > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} cgroups on {{ $labels.instance }} match the patterns and have no series."
          runbook: docs/runbook.md#pmucgroupsskipped

      - alert: PmuLongYield
        expr: count without (collector, reason) (pmu_collector_status_info{reason="yielded"})
        for: 12h
        labels: {severity: info}
        annotations:
          summary: The exporter on {{ $labels.instance }} has yielded its counters for 12 hours.
          runbook: docs/runbook.md#pmulongyield

      # The reason is left out of the labels, or each change of it would restart the wait.
      - alert: PmuCollectorDown
        expr: |
          pmu_collector_up == 0 and collector:pmu_collector_up:ever
            unless ignoring (reason) pmu_collector_status_info{reason="yielded"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.collector }} collector on {{ $labels.instance }} was up, and is now down.
          runbook: docs/runbook.md#pmucollectordown

      - alert: PmuExporterDown
        expr: up == 0 and on (job) last_over_time(job:pmu_nodes:count[1d])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Prometheus cannot scrape the exporter on {{ $labels.instance }}.
          runbook: docs/runbook.md#pmuexporterdown

      - alert: PmuReloadFailed
        expr: pmu_exporter_config_last_reload_successful == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The exporter on {{ $labels.instance }} refused its new configuration.
          runbook: docs/runbook.md#pmureloadfailed

      - alert: PmuHistoryNotSaved
        expr: count without (reason) (pmu_history_status_info{reason!="ok"})
        for: 30m
        labels: {severity: info}
        annotations:
          summary: The exporter on {{ $labels.instance }} cannot write its history to disk.
          runbook: docs/runbook.md#pmuhistorynotsaved
