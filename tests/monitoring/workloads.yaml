# Each socket idles at 50 W, and from the sixth minute draws 150 W. The pod has 5 cycles a second, and
# each socket 10.
rule_files: [../../deploy/prometheus/rules.yaml]
tests:
  - name: power
    interval: 1m
    input_series:
      - {series: 'pmu_cpus{instance="split", socket="0", state="counted"}', values: 1x12}
      - {series: 'pmu_cpu_cycles_total{instance="split", socket="0"}', values: 0+600x12}
      - {series: 'pmu_energy_joules_total{instance="split", socket="0", domain="package"}', values: 6000+3000x5 30000+9000x6}
      - {series: 'pmu_cpus{instance="split", socket="1", state="counted"}', values: 1x12}
      - {series: 'pmu_cpu_cycles_total{instance="split", socket="1"}', values: 0+600x12}
      - {series: 'pmu_energy_joules_total{instance="split", socket="1", domain="package"}', values: 6000+3000x5 30000+9000x6}
      - {series: 'pmu_cgroup_cycles_total{instance="split", cgroup="/a", socket="0"}', values: 0+300x12}
      - {series: 'pmu_cgroup_info{instance="split", cgroup="/a", kind="pod", pod="web"}', values: 1x12}
      - {series: 'pmu_cpus{instance="whole", socket="0", state="counted"}', values: 1x12}
      - {series: 'pmu_cpu_cycles_total{instance="whole", socket="0"}', values: 0+600x12}
      - {series: 'pmu_energy_joules_total{instance="whole", socket="0", domain="package"}', values: 6000+3000x5 30000+9000x6}
      - {series: 'pmu_cpus{instance="whole", socket="1", state="counted"}', values: 1x12}
      - {series: 'pmu_cpu_cycles_total{instance="whole", socket="1"}', values: 0+600x12}
      - {series: 'pmu_energy_joules_total{instance="whole", socket="1", domain="package"}', values: 6000+3000x5 30000+9000x6}
      - {series: 'pmu_cgroup_cycles_total{instance="whole", cgroup="/a"}', values: 0+300x12}
      - {series: 'pmu_cgroup_info{instance="whole", cgroup="/a", kind="pod", pod="web"}', values: 1x12}
      - {series: 'pmu_cpus{instance="isolated", socket="0", state="counted"}', values: 1x12}
      - {series: 'pmu_cpu_cycles_total{instance="isolated", socket="0"}', values: 0+600x12}
      - {series: 'pmu_energy_joules_total{instance="isolated", socket="0", domain="package"}', values: 6000+3000x5 30000+9000x6}
      - {series: 'pmu_cpus{instance="isolated", socket="1", state="excluded"}', values: 1x12}
      - {series: 'pmu_cpu_cycles_total{instance="isolated", socket="1"}', values: 0+600x12}
      - {series: 'pmu_energy_joules_total{instance="isolated", socket="1", domain="package"}', values: 6000+3000x5 30000+9000x6}
      - {series: 'pmu_cgroup_cycles_total{instance="isolated", cgroup="/a"}', values: 0+300x12}
      - {series: 'pmu_cgroup_info{instance="isolated", cgroup="/a", kind="pod", pod="web"}', values: 1x12}
    promql_expr_test:
      - expr: round(cgroup:pmu_power_watts:estimated)
        eval_time: 11m
        exp_samples:
          - {labels: '{instance="split", socket="0", cgroup="/a", kind="pod", pod="web"}', value: 50}
          - {labels: '{instance="whole", cgroup="/a", kind="pod", pod="web"}', value: 50}
      - expr: round(socket:pmu_idle_power_watts:estimated{instance="split"})
        eval_time: 11m
        exp_samples:
          - {labels: '{instance="split", socket="0"}', value: 50}
          - {labels: '{instance="split", socket="1"}', value: 50}
      - expr: round(socket:pmu_unattributed_power_watts:estimated)
        eval_time: 11m
        exp_samples:
          - {labels: '{instance="split", socket="0"}', value: 50}
          - {labels: '{instance="whole", socket="0"}', value: 75}
          - {labels: '{instance="whole", socket="1"}', value: 75}

  - name: a restart is not taken for idleness
    interval: 1m
    input_series:
      - {series: 'pmu_energy_joules_total{socket="0", domain="package"}', values: 6000+6000x5 600+6000x6}
    promql_expr_test:
      - expr: round(socket:pmu_idle_power_watts:estimated)
        eval_time: 11m
        exp_samples: [{labels: '{socket="0"}', value: 100}]

  - name: memory traffic
    interval: 1m
    input_series:
      - {series: 'pmu_cpus{socket="0", state="counted"}', values: 1x5}
      - {series: 'pmu_cpu_llc_misses_total{socket="0"}', values: 0+240x5}
      - {series: 'pmu_memory_transferred_bytes_total{socket="0", technology="ddr"}', values: 0+6000x5}
      - {series: 'pmu_memory_transferred_bytes_total{socket="1", technology="ddr"}', values: 0+6000x5}
      - {series: 'pmu_cgroup_llc_misses_total{cgroup="/a"}', values: 0+60x5}
      - {series: 'pmu_cgroup_info{cgroup="/a", kind="other"}', values: 1x5}
    promql_expr_test:
      - expr: round(cgroup:pmu_memory_bytes_per_second:estimated)
        eval_time: 4m
        exp_samples: [{labels: '{cgroup="/a", kind="other"}', value: 50}]
