# promtool test rules tests/monitoring/*.yaml
# Each case has series that fire, and series that come close and stay quiet. A memory peak is 100 B/s.
rule_files: [../../deploy/prometheus/rules.yaml, ../../deploy/prometheus/alerts.yaml]
group_eval_order: [pmu-exporter.rules, pmu-exporter.alerts]
tests:
  - name: reads and writes fill the bus together, and Optane's traffic is not DDR's
    interval: 1m
    input_series:
      - {series: 'pmu_memory_read_bytes_total{instance="bad", socket="1", technology="ddr"}', values: 0+3000x40}
      - {series: 'pmu_memory_written_bytes_total{instance="bad", socket="1", technology="ddr"}', values: 0+1800x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="bad", socket="1", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="good", socket="1", technology="ddr"}', values: 0+3000x40}
      - {series: 'pmu_memory_written_bytes_total{instance="good", socket="1", technology="ddr"}', values: 0+1200x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="good", socket="1", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="good", socket="1", technology="pmem"}', values: 0+3000x40}
      - {series: 'pmu_memory_written_bytes_total{instance="good", socket="1", technology="pmem"}', values: 0+3000x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: PmuMemorySaturated, exp_alerts: []}
      - eval_time: 20m
        alertname: PmuMemorySaturated
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, socket: 1}
            exp_annotations:
              summary: Memory traffic on socket 1 of bad is 80% of the peak.
              runbook: docs/runbook.md#pmumemorysaturated
              history: http://bad:10768/?at=120

  - name: one link of two is full
    interval: 1m
    input_series:
      - {series: 'pmu_interconnect_transmit_busy_seconds_total{instance="bad", socket="0", link="1"}', values: 0+54x40}
      - {series: 'pmu_interconnect_transmit_busy_seconds_total{instance="bad", socket="0", link="2"}', values: 0+45x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: PmuLinkSaturated, exp_alerts: []}
      - eval_time: 20m
        alertname: PmuLinkSaturated
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, socket: 0, link: 1}
            exp_annotations:
              summary: Link 1 from socket 0 of bad is busy 90% of the time.
              runbook: docs/runbook.md#pmulinksaturated

  - name: one socket does the work; a lone socket has nothing to balance
    interval: 1m
    input_series:
      - {series: 'pmu_memory_read_bytes_total{instance="bad", socket="0", technology="ddr"}', values: 0+3600x40}
      - {series: 'pmu_memory_written_bytes_total{instance="bad", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="bad", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="bad", socket="1", technology="ddr"}', values: 0+600x40}
      - {series: 'pmu_memory_written_bytes_total{instance="bad", socket="1", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="bad", socket="1", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="good", socket="0", technology="ddr"}', values: 0+3600x40}
      - {series: 'pmu_memory_written_bytes_total{instance="good", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="good", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="good", socket="1", technology="ddr"}', values: 0+1800x40}
      - {series: 'pmu_memory_written_bytes_total{instance="good", socket="1", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="good", socket="1", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="lone", socket="0", technology="ddr"}', values: 0+3600x40}
      - {series: 'pmu_memory_written_bytes_total{instance="lone", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="lone", socket="0", technology="ddr", origin="clock"}', values: 100x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuNumaImbalance, exp_alerts: []}
      - eval_time: 35m
        alertname: PmuNumaImbalance
        exp_alerts:
          - exp_labels: {severity: info, instance: bad}
            exp_annotations:
              summary: Memory traffic differs between the sockets of bad by 50% of the peak.
              runbook: docs/runbook.md#pmunumaimbalance

  - name: remote reads matter only on a busy node
    interval: 1m
    input_series:
      - {series: 'pmu_memory_read_bytes_total{instance="bad", socket="0", technology="ddr"}', values: 0+2400x40}
      - {series: 'pmu_memory_written_bytes_total{instance="bad", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="bad", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_served_read_bytes_total{instance="bad", socket="0", requester="local"}', values: 0+1200x40}
      - {series: 'pmu_memory_served_read_bytes_total{instance="bad", socket="0", requester="remote"}', values: 0+1200x40}
      - {series: 'pmu_memory_read_bytes_total{instance="good", socket="0", technology="ddr"}', values: 0+2400x40}
      - {series: 'pmu_memory_written_bytes_total{instance="good", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="good", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_served_read_bytes_total{instance="good", socket="0", requester="local"}', values: 0+1800x40}
      - {series: 'pmu_memory_served_read_bytes_total{instance="good", socket="0", requester="remote"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="idle", socket="0", technology="ddr"}', values: 0+120x40}
      - {series: 'pmu_memory_written_bytes_total{instance="idle", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="idle", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_served_read_bytes_total{instance="idle", socket="0", requester="local"}', values: 0+60x40}
      - {series: 'pmu_memory_served_read_bytes_total{instance="idle", socket="0", requester="remote"}', values: 0+60x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuRemoteMemoryHigh, exp_alerts: []}
      - eval_time: 35m
        alertname: PmuRemoteMemoryHigh
        exp_alerts:
          - exp_labels: {severity: info, instance: bad}
            exp_annotations:
              summary: 50% of the memory reads on bad come from another socket.
              runbook: docs/runbook.md#pmuremotememoryhigh

  - name: a slow and a dead channel, unlike empty ones, those of an idle node, or another NUMA node
    interval: 1m
    input_series:
      - {series: 'pmu_memory_read_bytes_total{instance="slow", socket="0", technology="ddr", controller="0", channel="0"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="slow", socket="0", technology="ddr", controller="0", channel="1"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="slow", socket="0", technology="ddr", controller="1", channel="0"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="slow", socket="0", technology="ddr", controller="1", channel="1"}', values: 0+300x40}
      - {series: 'pmu_memory_written_bytes_total{instance="slow", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="slow", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="dead", socket="0", technology="ddr", controller="0", channel="0"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="dead", socket="0", technology="ddr", controller="0", channel="1"}', values: 7x40}
      - {series: 'pmu_memory_read_bytes_total{instance="dead", socket="0", technology="ddr", controller="1", channel="0"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="dead", socket="0", technology="ddr", controller="1", channel="1"}', values: 0+600x40}
      - {series: 'pmu_memory_written_bytes_total{instance="dead", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="dead", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="empty", socket="0", technology="ddr", controller="0", channel="0"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="empty", socket="0", technology="ddr", controller="0", channel="1"}', values: 0+0x40}
      - {series: 'pmu_memory_read_bytes_total{instance="empty", socket="0", technology="ddr", controller="1", channel="0"}', values: 0+600x40}
      - {series: 'pmu_memory_read_bytes_total{instance="empty", socket="0", technology="ddr", controller="1", channel="1"}', values: 0+0x40}
      - {series: 'pmu_memory_written_bytes_total{instance="empty", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="empty", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="idle", socket="0", technology="ddr", controller="0", channel="0"}', values: 0+120x40}
      - {series: 'pmu_memory_read_bytes_total{instance="idle", socket="0", technology="ddr", controller="0", channel="1"}', values: 0+120x40}
      - {series: 'pmu_memory_read_bytes_total{instance="idle", socket="0", technology="ddr", controller="1", channel="0"}', values: 0+120x40}
      - {series: 'pmu_memory_read_bytes_total{instance="idle", socket="0", technology="ddr", controller="1", channel="1"}', values: 0+60x40}
      - {series: 'pmu_memory_written_bytes_total{instance="idle", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="idle", socket="0", technology="ddr", origin="clock"}', values: 100x40}
      - {series: 'pmu_memory_read_bytes_total{instance="clustered", socket="0", technology="ddr", controller="0", channel="0", numa_node="0"}', values: 0+1200x40}
      - {series: 'pmu_memory_read_bytes_total{instance="clustered", socket="0", technology="ddr", controller="0", channel="1", numa_node="0"}', values: 0+1200x40}
      - {series: 'pmu_memory_read_bytes_total{instance="clustered", socket="0", technology="ddr", controller="1", channel="0", numa_node="1"}', values: 0+300x40}
      - {series: 'pmu_memory_read_bytes_total{instance="clustered", socket="0", technology="ddr", controller="1", channel="1", numa_node="1"}', values: 0+300x40}
      - {series: 'pmu_memory_written_bytes_total{instance="clustered", socket="0", technology="ddr"}', values: 0+0x40}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="clustered", socket="0", technology="ddr", origin="clock"}', values: 100x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuMemoryChannelUnderused, exp_alerts: []}
      - eval_time: 38m
        alertname: PmuMemoryChannelUnderused
        exp_alerts:
          - exp_labels: {severity: warning, instance: slow, socket: 0, technology: ddr, controller: 1, channel: 1}
            exp_annotations:
              summary: Channel 1 of memory controller 1 on socket 0 of slow reads 50% of what its siblings do.
              runbook: docs/runbook.md#pmumemorychannelunderused
          - exp_labels: {severity: warning, instance: dead, socket: 0, technology: ddr, controller: 0, channel: 1}
            exp_annotations:
              summary: Channel 1 of memory controller 0 on socket 0 of dead reads 0% of what its siblings do.
              runbook: docs/runbook.md#pmumemorychannelunderused

  - name: a package at its limit; a domain without one is never capped
    interval: 1m
    input_series:
      - {series: 'pmu_energy_joules_total{instance="bad", socket="0", domain="package"}', values: 0+11880x40}
      - {series: 'pmu_power_limit_watts{instance="bad", socket="0", domain="package"}', values: 200x40}
      - {series: 'pmu_energy_joules_total{instance="good", socket="0", domain="package"}', values: 0+11400x40}
      - {series: 'pmu_power_limit_watts{instance="good", socket="0", domain="package"}', values: 200x40}
      - {series: 'pmu_energy_joules_total{instance="good", socket="0", domain="platform"}', values: 0+30000x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuPowerCapped, exp_alerts: []}
      - eval_time: 35m
        alertname: PmuPowerCapped
        exp_alerts:
          - exp_labels: {severity: info, instance: bad, socket: 0, domain: package}
            exp_annotations:
              summary: The package domain of socket 0 of bad draws 99% of its power limit.
              runbook: docs/runbook.md#pmupowercapped
              history: http://bad:10768/?at=120

  - name: lasting heat, unlike a spike
    interval: 1m
    input_series:
      - {series: 'pmu_package_temperature_celsius{instance="bad", socket="0"}', values: 95x20}
      - {series: 'pmu_package_temperature_celsius{instance="good", socket="0"}', values: 88x20}
      - {series: 'pmu_package_temperature_celsius{instance="spiky", socket="0"}', values: 95x5 70 95x14}
    alert_rule_test:
      - {eval_time: 9m, alertname: PmuPackageHot, exp_alerts: []}
      - eval_time: 12m
        alertname: PmuPackageHot
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, socket: 0}
            exp_annotations:
              summary: Socket 0 of bad is at 95 °C.
              runbook: docs/runbook.md#pmupackagehot

  - name: an engine is full when all its slices are
    interval: 1m
    input_series:
      - {series: 'pmu_accelerator_engine_busy_seconds_total{instance="bad", device="qat0", engine="compress", slice="0"}', values: 0+57x40}
      - {series: 'pmu_accelerator_engine_busy_seconds_total{instance="bad", device="qat0", engine="compress", slice="1"}', values: 0+57x40}
      - {series: 'pmu_accelerator_engine_busy_seconds_total{instance="bad", device="qat0", engine="cipher", slice="0"}', values: 0+60x40}
      - {series: 'pmu_accelerator_engine_busy_seconds_total{instance="bad", device="qat0", engine="cipher", slice="1"}', values: 0+6x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: PmuAcceleratorSaturated, exp_alerts: []}
      - eval_time: 20m
        alertname: PmuAcceleratorSaturated
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: qat0, engine: compress}
            exp_annotations:
              summary: The compress engine of qat0 on bad is busy 95% of the time.
              runbook: docs/runbook.md#pmuacceleratorsaturated

  - name: a quarter of the time is low; a half, or not counting at all, is not
    interval: 1m
    input_series:
      - {series: 'pmu_collector_enabled_seconds_total{instance="bad", collector="core"}', values: 0+60x40}
      - {series: 'pmu_collector_running_seconds_total{instance="bad", collector="core"}', values: 0+15x40}
      - {series: 'pmu_collector_enabled_seconds_total{instance="bad", collector="cache"}', values: 0+60x40}
      - {series: 'pmu_collector_running_seconds_total{instance="bad", collector="cache"}', values: 0+30x40}
      - {series: 'pmu_collector_enabled_seconds_total{instance="bad", collector="io"}', values: 0+0x40}
      - {series: 'pmu_collector_running_seconds_total{instance="bad", collector="io"}', values: 0+0x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuLowCoverage, exp_alerts: []}
      - eval_time: 35m
        alertname: PmuLowCoverage
        exp_alerts:
          - exp_labels: {severity: info, instance: bad, collector: core}
            exp_annotations:
              summary: The core collector on bad counts only 25% of the time, and estimates the rest.
              runbook: docs/runbook.md#pmulowcoverage

  - name: what is multiplexed by design is low only beside its plan
    interval: 1m
    input_series:
      - {series: 'pmu_collector_enabled_seconds_total{instance="milan", collector="memory"}', values: 0+70x40}
      - {series: 'pmu_collector_running_seconds_total{instance="milan", collector="memory"}', values: 0+10x40}
      - {series: 'pmu_collector_planned_coverage_ratio{instance="milan", collector="memory"}', values: 0.143x40}
      - {series: 'pmu_collector_enabled_seconds_total{instance="crowded", collector="memory"}', values: 0+100x40}
      - {series: 'pmu_collector_running_seconds_total{instance="crowded", collector="memory"}', values: 0+5x40}
      - {series: 'pmu_collector_planned_coverage_ratio{instance="crowded", collector="memory"}', values: 0.143x40}
    alert_rule_test:
      - eval_time: 35m
        alertname: PmuLowCoverage
        exp_alerts:
          - exp_labels: {severity: info, instance: crowded, collector: memory}
            exp_annotations:
              summary: The memory collector on crowded counts only 5% of the time, and estimates the rest.
              runbook: docs/runbook.md#pmulowcoverage

  - name: one alert for a node that has yielded all day, and none for shorter jobs
    interval: 1m
    input_series:
      - {series: 'pmu_collector_status_info{instance="bad", collector="core", reason="yielded"}', values: 1x730}
      - {series: 'pmu_collector_status_info{instance="bad", collector="cache", reason="yielded"}', values: 1x730}
      - {series: 'pmu_collector_status_info{instance="good", collector="core", reason="yielded"}', values: 1x300 stale _x10 1x420}
    alert_rule_test:
      - {eval_time: 11h59m, alertname: PmuLongYield, exp_alerts: []}
      - eval_time: 12h5m
        alertname: PmuLongYield
        exp_alerts:
          - exp_labels: {severity: info, instance: bad}
            exp_annotations:
              summary: The exporter on bad has yielded its counters for 12 hours.
              runbook: docs/runbook.md#pmulongyield

  - name: lost hours ago or across a reboot, unlike never up, yielded or recovered
    interval: 1m
    input_series:
      - {series: 'pmu_collector_up{instance="lost", collector="memory"}', values: 1x10 0x200}
      - {series: 'pmu_collector_up{instance="rebooted", collector="memory"}', values: 1x10 stale _x30 0x170}
      - {series: 'pmu_collector_up{instance="never", collector="memory"}', values: 0x210}
      - {series: 'pmu_collector_up{instance="yielded", collector="memory"}', values: 1x10 0x200}
      - {series: 'pmu_collector_status_info{instance="yielded", collector="memory", reason="yielded"}', values: _x10 1x200}
      - {series: 'pmu_collector_up{instance="recovered", collector="memory"}', values: 1x10 0x60 1x140}
    alert_rule_test:
      - {eval_time: 24m, alertname: PmuCollectorDown, exp_alerts: []}
      - eval_time: 3h
        alertname: PmuCollectorDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: lost, collector: memory}
            exp_annotations:
              summary: The memory collector on lost was up, and is now down.
              runbook: docs/runbook.md#pmucollectordown
          - exp_labels: {severity: warning, instance: rebooted, collector: memory}
            exp_annotations:
              summary: The memory collector on rebooted was up, and is now down.
              runbook: docs/runbook.md#pmucollectordown

  - name: our job, whatever it is called, and no other
    interval: 1m
    input_series:
      - {series: 'up{job="counters", instance="bad"}', values: 1x5 0x40}
      - {series: 'pmu_exporter_build_info{job="counters", instance="bad"}', values: 1x5 stale}
      - {series: 'up{job="other", instance="bad"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 19m, alertname: PmuExporterDown, exp_alerts: []}
      - eval_time: 30m
        alertname: PmuExporterDown
        exp_alerts:
          - exp_labels: {severity: warning, job: counters, instance: bad}
            exp_annotations:
              summary: Prometheus cannot scrape the exporter on bad.
              runbook: docs/runbook.md#pmuexporterdown

  - name: a bad configuration that is not mended
    interval: 1m
    input_series:
      - {series: 'pmu_exporter_config_last_reload_successful{instance="bad"}', values: 0x20}
      - {series: 'pmu_exporter_config_last_reload_successful{instance="good"}', values: 0x5 1x15}
    alert_rule_test:
      - {eval_time: 9m, alertname: PmuReloadFailed, exp_alerts: []}
      - eval_time: 12m
        alertname: PmuReloadFailed
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: The exporter on bad refused its new configuration.
              runbook: docs/runbook.md#pmureloadfailed

  - name: skipped cgroups
    interval: 1m
    input_series:
      - {series: 'pmu_cgroups{instance="full", state="skipped"}', values: 7x40}
      - {series: 'pmu_cgroups{instance="brief", state="skipped"}', values: 7x20 0x20}
      - {series: 'pmu_cgroups{instance="brief", state="counted"}', values: 512x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuCgroupsSkipped, exp_alerts: []}
      - eval_time: 32m
        alertname: PmuCgroupsSkipped
        exp_alerts:
          - exp_labels: {severity: info, instance: full, state: skipped}
            exp_annotations:
              summary: 7 cgroups on full match the patterns and have no series.
              runbook: docs/runbook.md#pmucgroupsskipped

  - name: one disk is full
    interval: 1m
    input_series:
      - {series: 'pmu_history_status_info{instance="bad", reason="disk_full"}', values: 1x40}
      - {series: 'pmu_history_status_info{instance="good", reason="ok"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: PmuHistoryNotSaved, exp_alerts: []}
      - eval_time: 35m
        alertname: PmuHistoryNotSaved
        exp_alerts:
          - exp_labels: {severity: info, instance: bad}
            exp_annotations:
              summary: The exporter on bad cannot write its history to disk.
              runbook: docs/runbook.md#pmuhistorynotsaved
