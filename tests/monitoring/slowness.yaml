# The alerts that say why a node is slow. alerts.yaml has the others.
rule_files: [../../deploy/prometheus/rules.yaml, ../../deploy/prometheus/alerts.yaml]
group_eval_order: [pmu-exporter.rules, pmu-exporter.alerts]
tests:
  - name: one burst of 20 s, of a socket or of one controller; 10 s stay quiet
    interval: 1m
    input_series:
      - {series: 'pmu_memory_utilization_ratio_bucket{instance="socket", socket="0", le="0.8"}', values: 0+60x9 580+60x10}
      - {series: 'pmu_memory_utilization_ratio_count{instance="socket", socket="0"}', values: 0+60x20}
      - {series: 'pmu_memory_utilization_ratio_bucket{instance="brief", socket="0", le="0.8"}', values: 0+60x9 590+60x10}
      - {series: 'pmu_memory_utilization_ratio_count{instance="brief", socket="0"}', values: 0+60x20}
      - {series: 'pmu_memory_utilization_ratio_bucket{instance="node", socket="0", le="0.8"}', values: 0+60x20}
      - {series: 'pmu_memory_utilization_ratio_count{instance="node", socket="0"}', values: 0+60x20}
      - {series: 'pmu_memory_fullest_controller_utilization_ratio_bucket{instance="node", socket="0", le="0.8"}', values: 0+60x9 580+60x10}
      - {series: 'pmu_memory_fullest_controller_utilization_ratio_count{instance="node", socket="0"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: PmuMemoryBursts, exp_alerts: []}
      - eval_time: 12m
        alertname: PmuMemoryBursts
        exp_alerts:
          - exp_labels: {severity: info, instance: socket, socket: 0}
            exp_annotations:
              summary: Memory on socket 0 of socket was above 80% of its peak for 6.667% of the last five minutes.
              runbook: docs/runbook.md#pmumemorybursts
              history: http://socket:10768/?at=600
          - exp_labels: {severity: info, instance: node, socket: 0}
            exp_annotations:
              summary: Memory on socket 0 of node was above 80% of its peak for 6.667% of the last five minutes.
              runbook: docs/runbook.md#pmumemorybursts
              history: http://node:10768/?at=600

  - name: heat holds one node back and power another; a node that power keeps at turbo is healthy
    interval: 1m
    input_series:
      - {series: 'pmu_package_throttled_seconds_total{instance="hot", socket="0", cause="thermal"}', values: 0+6x40}
      - {series: 'pmu_package_throttled_seconds_total{instance="warm", socket="0", cause="thermal"}', values: 0+2x40}
      - {series: 'pmu_package_throttled_seconds_total{instance="capped", socket="0", cause="power"}', values: 0+54x40}
      - {series: 'pmu_package_throttled_seconds_total{instance="turbo", socket="0", cause="power"}', values: 0+54x40}
      - {series: 'pmu_cpu_cycles_total{instance="capped", socket="0"}', values: 0+60x40}
      - {series: 'pmu_cpu_reference_cycles_total{instance="capped", socket="0"}', values: 0+100x40}
      - {series: 'pmu_cpu_cycles_total{instance="turbo", socket="0"}', values: 0+130x40}
      - {series: 'pmu_cpu_reference_cycles_total{instance="turbo", socket="0"}', values: 0+100x40}
    alert_rule_test:
      - {eval_time: 9m, alertname: PmuThrottled, exp_alerts: []}
      - eval_time: 15m
        alertname: PmuThrottled
        exp_alerts:
          - exp_labels: {severity: warning, instance: hot, socket: 0, cause: thermal}
            exp_annotations:
              summary: Socket 0 of hot is held back 10% of the time, and the cause is thermal.
              runbook: docs/runbook.md#pmuthrottled
              history: http://hot:10768/?at=120
          - exp_labels: {severity: warning, instance: capped, socket: 0, cause: power}
            exp_annotations:
              summary: Socket 0 of capped is held back 90% of the time, and the cause is power.
              runbook: docs/runbook.md#pmuthrottled
              history: http://capped:10768/?at=120

  - name: five SMIs a second, and one in two seconds
    interval: 1m
    input_series:
      - {series: 'pmu_smis_total{instance="bad"}', values: 0+300x40}
      - {series: 'pmu_smis_total{instance="good"}', values: 0+30x40}
    alert_rule_test:
      - {eval_time: 9m, alertname: PmuSmiStorm, exp_alerts: []}
      - eval_time: 20m
        alertname: PmuSmiStorm
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: Firmware stops bad 5 times a second.
              runbook: docs/runbook.md#pmusmistorm
              history: http://bad:10768/?at=120

  - name: a slow node among its peers; an idle node and a slower model stay quiet
    interval: 1m
    input_series:
      - {series: 'pmu_processor_info{job="j", instance="a", model_name="fast"}', values: 1x40}
      - {series: 'pmu_cpus{job="j", instance="a", socket="0", state="counted"}', values: 1x40}
      - {series: 'pmu_cpu_cycles_total{job="j", instance="a", socket="0"}', values: 0+180x40}
      - {series: 'pmu_cpu_reference_cycles_total{job="j", instance="a", socket="0"}', values: 0+120x40}
      - {series: 'pmu_cpu_tsc_cycles_total{job="j", instance="a", socket="0"}', values: 0+120x40}
      - {series: 'pmu_processor_info{job="j", instance="b", model_name="fast"}', values: 1x40}
      - {series: 'pmu_cpus{job="j", instance="b", socket="0", state="counted"}', values: 1x40}
      - {series: 'pmu_cpu_cycles_total{job="j", instance="b", socket="0"}', values: 0+180x40}
      - {series: 'pmu_cpu_reference_cycles_total{job="j", instance="b", socket="0"}', values: 0+120x40}
      - {series: 'pmu_cpu_tsc_cycles_total{job="j", instance="b", socket="0"}', values: 0+120x40}
      - {series: 'pmu_processor_info{job="j", instance="bad", model_name="fast"}', values: 1x40}
      - {series: 'pmu_cpus{job="j", instance="bad", socket="0", state="counted"}', values: 1x40}
      - {series: 'pmu_cpu_cycles_total{job="j", instance="bad", socket="0"}', values: 0+90x40}
      - {series: 'pmu_cpu_reference_cycles_total{job="j", instance="bad", socket="0"}', values: 0+120x40}
      - {series: 'pmu_cpu_tsc_cycles_total{job="j", instance="bad", socket="0"}', values: 0+120x40}
      - {series: 'pmu_processor_info{job="j", instance="idle", model_name="fast"}', values: 1x40}
      - {series: 'pmu_cpus{job="j", instance="idle", socket="0", state="counted"}', values: 1x40}
      - {series: 'pmu_cpu_cycles_total{job="j", instance="idle", socket="0"}', values: 0+15x40}
      - {series: 'pmu_cpu_reference_cycles_total{job="j", instance="idle", socket="0"}', values: 0+30x40}
      - {series: 'pmu_cpu_tsc_cycles_total{job="j", instance="idle", socket="0"}', values: 0+120x40}
      - {series: 'pmu_processor_info{job="j", instance="other", model_name="slow"}', values: 1x40}
      - {series: 'pmu_cpus{job="j", instance="other", socket="0", state="counted"}', values: 1x40}
      - {series: 'pmu_cpu_cycles_total{job="j", instance="other", socket="0"}', values: 0+90x40}
      - {series: 'pmu_cpu_reference_cycles_total{job="j", instance="other", socket="0"}', values: 0+120x40}
      - {series: 'pmu_cpu_tsc_cycles_total{job="j", instance="other", socket="0"}', values: 0+120x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuClockBelowPeers, exp_alerts: []}
      - eval_time: 35m
        alertname: PmuClockBelowPeers
        exp_alerts:
          - exp_labels: {severity: warning, job: j, instance: bad, model_name: fast}
            exp_annotations:
              summary: The cores of bad run at 50% of the clock of other busy nodes of their model.
              runbook: docs/runbook.md#pmuclockbelowpeers
