# promtool test rules tests/monitoring/*.yaml
# Series at fine granularity, with a target label that must survive.
rule_files: [../../deploy/prometheus/rules.yaml]
tests:
  - name: cores
    interval: 1m
    input_series:
      - {series: 'pmu_cpus{rack="a", socket="0", numa_node="0", state="counted"}', values: 2x5}
      - {series: 'pmu_cpus{rack="a", socket="0", numa_node="1", state="counted"}', values: 1x5}
      - {series: 'pmu_cpus{rack="a", socket="0", numa_node="1", state="excluded"}', values: 1x5}
      - {series: 'pmu_cpus{rack="a", state="offline"}', values: 4x5}
      - {series: 'pmu_cpu_instructions_total{rack="a", socket="0", numa_node="0"}', values: 0+960x5}
      - {series: 'pmu_cpu_instructions_total{rack="a", socket="0", numa_node="1"}', values: 0+120x5}
      - {series: 'pmu_cpu_cycles_total{rack="a", socket="0", numa_node="0"}', values: 0+480x5}
      - {series: 'pmu_cpu_cycles_total{rack="a", socket="0", numa_node="1"}', values: 0+240x5}
      - {series: 'pmu_cpu_reference_cycles_total{rack="a", socket="0", numa_node="0"}', values: 0+360x5}
      - {series: 'pmu_cpu_reference_cycles_total{rack="a", socket="0", numa_node="1"}', values: 0+120x5}
      - {series: 'pmu_cpu_tsc_cycles_total{rack="a", socket="0", numa_node="0"}', values: 0+960x5}
      - {series: 'pmu_cpu_tsc_cycles_total{rack="a", socket="0", numa_node="1"}', values: 0+480x5}
      - {series: 'pmu_uncore_cycles_total{rack="a", socket="0", die="0"}', values: 0+240x5}
      - {series: 'pmu_uncore_cycles_total{rack="a", socket="0", die="1"}', values: 0+480x5}
      - {series: 'pmu_cpu_instructions_total{rack="halted", socket="0"}', values: 9x5}
      - {series: 'pmu_cpu_cycles_total{rack="halted", socket="0"}', values: 9x5}
    promql_expr_test:
      - expr: round(instance:pmu_ipc:ratio * 100)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a"}', value: 150}]
      # The nominal clock is 8 Hz, and the cores run at one and a half times that.
      - expr: round(instance:pmu_core_frequency_hertz:avg * 100)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a"}', value: 1200}]
      - expr: round(instance:pmu_uncore_frequency_hertz:avg * 100)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a"}', value: 600}]
      - expr: round(instance:pmu_cpus_counted:ratio * 100)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a"}', value: 75}]

  - name: memory and power
    interval: 1m
    input_series:
      - {series: 'pmu_memory_read_bytes_total{rack="a", socket="0", technology="ddr", controller="0"}', values: 0+600x5}
      - {series: 'pmu_memory_read_bytes_total{rack="a", socket="0", technology="ddr", controller="1"}', values: 0+1200x5}
      - {series: 'pmu_memory_written_bytes_total{rack="a", socket="0", technology="ddr", controller="0"}', values: 0+600x5}
      - {series: 'pmu_memory_peak_bytes_per_second{rack="a", socket="0", technology="ddr", origin="smbios"}', values: 200x5}
      - {series: 'pmu_llc_read_misses_total{rack="a", socket="0"}', values: 0+600x5}
      - {series: 'pmu_llc_read_miss_wait_seconds_total{rack="a", socket="0"}', values: 0+60x5}
      - {series: 'pmu_memory_served_read_bytes_total{rack="a", socket="0", requester="local"}', values: 0+1800x5}
      - {series: 'pmu_memory_served_read_bytes_total{rack="a", socket="0", requester="remote"}', values: 0+600x5}
      - {series: 'pmu_energy_joules_total{rack="a", socket="0", domain="package"}', values: 0+6000x5}
      - {series: 'pmu_energy_joules_total{rack="a", socket="1", domain="package"}', values: 0+3000x5}
      - {series: 'pmu_energy_joules_total{rack="a", socket="0", domain="cores"}', values: 0+3000x5}
    promql_expr_test:
      - expr: round(job:pmu_memory_read_bytes:rate2m)
        eval_time: 4m
        exp_samples: [{labels: '{technology="ddr"}', value: 30}]
      - expr: round(socket:pmu_memory_utilization:ratio * 100)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a", socket="0"}', value: 20}]
      - expr: round(socket:pmu_memory_latency_seconds:avg * 1000)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a", socket="0"}', value: 100}]
      - expr: round(socket:pmu_memory_remote:ratio * 100)
        eval_time: 4m
        exp_samples: [{labels: '{rack="a", socket="0"}', value: 25}]
      - expr: round(instance:pmu_power_watts:sum)
        eval_time: 4m
        exp_samples:
          - {labels: '{rack="a", domain="package"}', value: 150}
          - {labels: '{rack="a", domain="cores"}', value: 50}

  - name: a processor that cannot tell reads from writes has a share of its peak too
    interval: 1m
    input_series:
      - {series: 'pmu_memory_transferred_bytes_total{instance="rome", socket="0", technology="ddr"}', values: 0+3000x5}
      - {series: 'pmu_memory_peak_bytes_per_second{instance="rome", socket="0", technology="ddr", origin="config"}', values: 200x5}
      - {series: 'pmu_memory_read_bytes_total{instance="milan", socket="0", technology="ddr"}', values: 0+600x5}
      - {series: 'pmu_memory_written_bytes_total{instance="milan", socket="0", technology="ddr"}', values: 0+300x5}
    promql_expr_test:
      - expr: round(socket:pmu_memory_utilization:ratio * 100)
        eval_time: 4m
        exp_samples: [{labels: '{instance="rome", socket="0"}', value: 25}]
      - expr: round(job:pmu_memory_transferred_bytes:rate2m)
        eval_time: 4m
        exp_samples: [{labels: '{technology="ddr"}', value: 65}]

  - name: a socket that lacks a channel has no bandwidth
    interval: 1m
    input_series:
      - {series: 'pmu_collector_up{instance="split", collector="memory"}', values: 0x5}
      - {series: 'pmu_memory_read_bytes_total{instance="split", socket="0", controller="0"}', values: 0+600x5}
      - {series: 'pmu_collector_up{instance="summed", collector="memory"}', values: 0x5}
      - {series: 'pmu_memory_read_bytes_total{instance="summed", socket="0"}', values: 0+600x5}
    promql_expr_test:
      - expr: round(socket:pmu_memory_read_bytes:rate2m)
        eval_time: 4m
        exp_samples: [{labels: '{instance="summed", socket="0"}', value: 10}]
