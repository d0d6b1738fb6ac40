# Recording rules, for a scrape interval of a minute or less. docs/monitoring.md describes them.
# They add up with `without`, so they keep your target labels and suit every granularity.
# The levels are one group, so that each reads the level below from the same evaluation.
groups:
  - name: pmu-exporter.rules
    rules:
      # Each socket.
      - record: socket:pmu_cpus:counted
        expr: sum without (numa_node, die, core_type, state) (pmu_cpus{state="counted"})
      - record: socket:pmu_cpu_instructions:rate2m
        expr: sum without (numa_node, die, core_type, cpu) (rate(pmu_cpu_instructions_total[2m]))
      - record: socket:pmu_cpu_cycles:rate2m
        expr: sum without (numa_node, die, core_type, cpu) (rate(pmu_cpu_cycles_total[2m]))
      - record: socket:pmu_ipc:ratio
        expr: socket:pmu_cpu_instructions:rate2m / (socket:pmu_cpu_cycles:rate2m > 0)
      # Reference cycles tick like the time stamp counter, but only while a CPU is busy.
      - record: socket:pmu_core_frequency_hertz:avg
        expr: |
          socket:pmu_cpu_cycles:rate2m
            / (sum without (numa_node, die, core_type, cpu) (rate(pmu_cpu_reference_cycles_total[2m])) > 0)
            * sum without (numa_node, die, core_type, cpu) (rate(pmu_cpu_tsc_cycles_total[2m]))
            / socket:pmu_cpus:counted
      - record: socket:pmu_uncore_frequency_hertz:avg
        expr: avg without (numa_node, die) (rate(pmu_uncore_cycles_total[2m]))
      # A channel that cannot be read has no series, and the others are then only part of the sum.
      - record: socket:pmu_memory_read_bytes:rate2m
        expr: |
          sum without (numa_node, die, controller, channel) (
            rate(pmu_memory_read_bytes_total[2m]) unless (
              rate(pmu_memory_read_bytes_total{controller!=""}[2m])
                and on (job, instance) pmu_collector_up{collector="memory"} == 0
            )
          )
      - record: socket:pmu_memory_written_bytes:rate2m
        expr: |
          sum without (numa_node, die, controller, channel) (
            rate(pmu_memory_written_bytes_total[2m]) unless (
              rate(pmu_memory_written_bytes_total{controller!=""}[2m])
                and on (job, instance) pmu_collector_up{collector="memory"} == 0
            )
          )
      # Reads and writes together, also where the processor cannot tell them apart.
      - record: socket:pmu_memory_transferred_bytes:rate2m
        expr: |
          socket:pmu_memory_read_bytes:rate2m + socket:pmu_memory_written_bytes:rate2m
            or sum without (numa_node, die, controller, channel) (
              rate(pmu_memory_transferred_bytes_total[2m]) unless (
                rate(pmu_memory_transferred_bytes_total{controller!=""}[2m])
                  and on (job, instance) pmu_collector_up{collector="memory"} == 0
              )
            )
      - record: socket:pmu_memory_utilization:ratio
        expr: |
          sum without (technology) (
            socket:pmu_memory_transferred_bytes:rate2m
              / ignoring (traffic) group_left ()
                sum without (numa_node, die, origin) (pmu_memory_peak_bytes_per_second{technology="ddr"})
          )
      - record: socket:pmu_memory_latency_seconds:avg
        expr: |
          sum without (numa_node, die) (rate(pmu_llc_read_miss_wait_seconds_total[2m]))
            / (sum without (numa_node, die) (rate(pmu_llc_read_misses_total[2m])) > 0)
      - record: socket:pmu_memory_served_read_bytes:rate2m
        expr: sum without (numa_node, die) (rate(pmu_memory_served_read_bytes_total[2m]))
      - record: socket:pmu_memory_remote:ratio
        expr: |
          sum without (requester) (socket:pmu_memory_served_read_bytes:rate2m{requester="remote"})
            / (sum without (requester) (socket:pmu_memory_served_read_bytes:rate2m) > 0)
      - record: socket:pmu_power_watts:sum
        expr: sum without (numa_node, die) (rate(pmu_energy_joules_total[2m]))
      - record: socket:pmu_power_of_limit:ratio
        expr: socket:pmu_power_watts:sum / sum without (numa_node, die) (pmu_power_limit_watts)
      - record: socket:pmu_throttled:ratio
        expr: max without (numa_node, die) (rate(pmu_package_throttled_seconds_total[2m]))
      # The share of the short samples that are above 80% of the peak, for the fullest controller
      # where the socket has several nodes.
      - record: socket:pmu_memory_burst:ratio
        expr: |
          1 - sum without (numa_node, le) (rate(pmu_memory_fullest_controller_utilization_ratio_bucket{le="0.8"}[5m]))
              / (sum without (numa_node) (rate(pmu_memory_fullest_controller_utilization_ratio_count[5m])) > 0)
            or 1 - sum without (numa_node, le) (rate(pmu_memory_utilization_ratio_bucket{le="0.8"}[5m]))
              / (sum without (numa_node) (rate(pmu_memory_utilization_ratio_count[5m])) > 0)

      # Each link, accelerator engine and collector.
      - record: link:pmu_interconnect_utilization:ratio
        expr: rate(pmu_interconnect_transmit_busy_seconds_total[2m])
      - record: engine:pmu_accelerator_utilization:ratio
        expr: avg without (slice) (rate(pmu_accelerator_engine_busy_seconds_total[2m]))
      - record: collector:pmu_coverage:ratio
        expr: |
          rate(pmu_collector_running_seconds_total[2m])
            / (rate(pmu_collector_enabled_seconds_total[2m]) > 0)
      # It reads its own past, and so remembers for ever at the cost of an hour's samples.
      - record: collector:pmu_collector_up:ever
        expr: |
          pmu_collector_up == 1
            or (last_over_time(collector:pmu_collector_up:ever[1h]) and pmu_collector_up)

      # Each node. `max` is the node's busiest socket, link or engine.
      - record: instance:pmu_processor:info
        expr: max by (job, instance, model_name) (pmu_processor_info)
      - record: instance:pmu_busy:ratio
        expr: |
          sum without (socket, numa_node, die, core_type, cpu) (rate(pmu_cpu_reference_cycles_total[2m]))
            / sum without (socket, numa_node, die, core_type, cpu) (rate(pmu_cpu_tsc_cycles_total[2m]))
      - record: instance:pmu_throttled:max
        expr: max without (socket, cause) (socket:pmu_throttled:ratio)
      - record: instance:pmu_smis:rate5m
        expr: rate(pmu_smis_total[5m])
      - record: instance:pmu_cpus_counted:ratio
        expr: |
          sum without (socket) (socket:pmu_cpus:counted)
            / sum without (socket, numa_node, die, core_type, state) (pmu_cpus{state!="offline"})
      - record: instance:pmu_ipc:ratio
        expr: |
          sum without (socket) (socket:pmu_cpu_instructions:rate2m)
            / (sum without (socket) (socket:pmu_cpu_cycles:rate2m) > 0)
      - record: instance:pmu_core_frequency_hertz:avg
        expr: avg without (socket) (socket:pmu_core_frequency_hertz:avg)
      - record: instance:pmu_uncore_frequency_hertz:avg
        expr: avg without (socket) (socket:pmu_uncore_frequency_hertz:avg)
      - record: instance:pmu_memory_utilization:max
        expr: max without (socket) (socket:pmu_memory_utilization:ratio)
      - record: instance:pmu_memory_latency_seconds:max
        expr: max without (socket) (socket:pmu_memory_latency_seconds:avg)
      - record: instance:pmu_memory_remote:ratio
        expr: |
          sum without (socket, requester) (socket:pmu_memory_served_read_bytes:rate2m{requester="remote"})
            / (sum without (socket, requester) (socket:pmu_memory_served_read_bytes:rate2m) > 0)
      - record: instance:pmu_interconnect_utilization:max
        expr: max without (socket, numa_node, die, link, peer_socket) (link:pmu_interconnect_utilization:ratio)
      - record: instance:pmu_power_watts:sum
        expr: sum without (socket) (socket:pmu_power_watts:sum)
      - record: instance:pmu_package_temperature_celsius:max
        expr: max without (socket, numa_node, die) (pmu_package_temperature_celsius)
      # An idle node's governor lowers its clock, so only busy nodes are compared.
      - record: instance:pmu_busy_core_frequency_hertz:avg
        expr: |
          (instance:pmu_core_frequency_hertz:avg and instance:pmu_busy:ratio > 0.5)
            * on (job, instance) group_left (model_name) instance:pmu_processor:info

      # Each cgroup, with the names that users know. docs/workloads.md has the model of the estimates.
      - record: cgroup:pmu_cpu_seconds:rate2m
        expr: |
          rate(pmu_cgroup_cpu_seconds_total[2m])
            * on (job, instance, cgroup)
              group_left (kind, namespace, pod, container, slurm_job, unit, vm) pmu_cgroup_info
      - record: cgroup:pmu_instructions:rate2m
        expr: |
          rate(pmu_cgroup_instructions_total[2m])
            * on (job, instance, cgroup)
              group_left (kind, namespace, pod, container, slurm_job, unit, vm) pmu_cgroup_info
      - record: cgroup:pmu_cycles:rate2m
        expr: |
          rate(pmu_cgroup_cycles_total[2m])
            * on (job, instance, cgroup)
              group_left (kind, namespace, pod, container, slurm_job, unit, vm) pmu_cgroup_info
      - record: cgroup:pmu_llc_misses:rate2m
        expr: |
          rate(pmu_cgroup_llc_misses_total[2m])
            * on (job, instance, cgroup)
              group_left (kind, namespace, pod, container, slurm_job, unit, vm) pmu_cgroup_info
      - record: cgroup:pmu_flops:rate2m
        expr: |
          sum without (precision) (rate(pmu_cpu_floating_point_operations_total{cgroup!=""}[2m]))
            * on (job, instance, cgroup)
              group_left (kind, namespace, pod, container, slurm_job, unit, vm) pmu_cgroup_info

      # A start, or a restart of the exporter, makes a rate too low for two minutes.
      - record: socket:pmu_package_power_watts:steady
        expr: |
          sum without (numa_node, die, domain) (
            rate(pmu_energy_joules_total{domain="package"}[2m])
              and pmu_energy_joules_total offset 2m
              and resets(pmu_energy_joules_total[2m]) == 0
          )
      # A rule of your own with the name socket:pmu_idle_power_watts:known takes the place of the guess.
      - record: socket:pmu_idle_power_watts:estimated
        expr: |
          socket:pmu_idle_power_watts:known < socket:pmu_package_power_watts:steady
            or (socket:pmu_package_power_watts:steady and socket:pmu_idle_power_watts:known)
            or (min_over_time(socket:pmu_package_power_watts:steady[1d]) and socket:pmu_package_power_watts:steady)
      - record: socket:pmu_active_power_watts:estimated
        expr: socket:pmu_package_power_watts:steady - socket:pmu_idle_power_watts:estimated

      # Work on isolated CPUs is not counted, and its share would be billed to everyone else. A new
      # series' rate can overshoot, so the whole is never taken for less than the cgroups' sum.
      - record: cgroup:pmu_cycles_share:ratio
        expr: |
          (
            cgroup:pmu_cycles:rate2m{socket!=""} / on (job, instance, socket) group_left () (
              sum by (job, instance, socket) (socket:pmu_cpu_cycles:rate2m)
                > sum by (job, instance, socket) (cgroup:pmu_cycles:rate2m)
                or sum by (job, instance, socket) (cgroup:pmu_cycles:rate2m) > 0
            )
            or cgroup:pmu_cycles:rate2m{socket=""} / on (job, instance) group_left () (
              sum by (job, instance) (socket:pmu_cpu_cycles:rate2m)
                > sum by (job, instance) (cgroup:pmu_cycles:rate2m)
                or sum by (job, instance) (cgroup:pmu_cycles:rate2m) > 0
            )
          )
            and on (job, instance) socket:pmu_cpu_cycles:rate2m
            and on (job, instance) instance:pmu_cpus_counted:ratio == 1
      - record: cgroup:pmu_power_watts:estimated
        expr: |
          cgroup:pmu_cycles_share:ratio{socket!=""}
              * on (job, instance, socket) group_left () socket:pmu_active_power_watts:estimated
            or cgroup:pmu_cycles_share:ratio{socket=""}
              * on (job, instance) group_left () sum by (job, instance) (socket:pmu_active_power_watts:estimated)
      # The kernel's threads, and cgroups that do not match or are skipped.
      - record: socket:pmu_unattributed_power_watts:estimated
        expr: |
          socket:pmu_active_power_watts:estimated * on (job, instance, socket) group_left ()
              (1 - sum by (job, instance, socket) (cgroup:pmu_cycles_share:ratio{socket!=""}))
            or socket:pmu_active_power_watts:estimated * on (job, instance) group_left ()
              (1 - sum by (job, instance) (cgroup:pmu_cycles_share:ratio{socket=""}))

      # A miss on one socket can be served by the other's memory, so traffic is shared out by node.
      - record: cgroup:pmu_memory_bytes_per_second:estimated
        expr: |
          cgroup:pmu_llc_misses:rate2m
            / on (job, instance) group_left () (
              sum by (job, instance) (rate(pmu_cpu_llc_misses_total[2m]))
                > sum by (job, instance) (cgroup:pmu_llc_misses:rate2m)
                or sum by (job, instance) (cgroup:pmu_llc_misses:rate2m) > 0
            )
            * on (job, instance) group_left () sum by (job, instance) (socket:pmu_memory_transferred_bytes:rate2m)
            and on (job, instance) pmu_cpu_llc_misses_total
            and on (job, instance) instance:pmu_cpus_counted:ratio == 1

      # The fleet: as many series for 10,000 nodes as for one.
      - record: job:pmu_nodes:count
        expr: count by (job) (pmu_exporter_build_info)
      - record: job:pmu_collectors:count
        expr: count by (job, collector, reason) (pmu_collector_status_info)
      - record: job:pmu_cpus_counted:ratio
        expr: sum by (job) (socket:pmu_cpus:counted) / sum by (job) (pmu_cpus{state!="offline"})
      - record: job:pmu_coverage:min
        expr: min by (job, collector) (collector:pmu_coverage:ratio)
      - record: job:pmu_ipc:ratio
        expr: |
          sum by (job) (socket:pmu_cpu_instructions:rate2m)
            / (sum by (job) (socket:pmu_cpu_cycles:rate2m) > 0)
      - record: job:pmu_core_frequency_hertz:median
        expr: quantile by (job) (0.5, instance:pmu_core_frequency_hertz:avg)
      - record: job:pmu_uncore_frequency_hertz:median
        expr: quantile by (job) (0.5, instance:pmu_uncore_frequency_hertz:avg)
      - record: job:pmu_memory_read_bytes:rate2m
        expr: sum by (job, technology) (socket:pmu_memory_read_bytes:rate2m)
      - record: job:pmu_memory_written_bytes:rate2m
        expr: sum by (job, technology) (socket:pmu_memory_written_bytes:rate2m)
      - record: job:pmu_memory_transferred_bytes:rate2m
        expr: sum by (job, technology) (socket:pmu_memory_transferred_bytes:rate2m)
      - record: job:pmu_memory_utilization:median
        expr: quantile by (job) (0.5, instance:pmu_memory_utilization:max)
      - record: job:pmu_memory_utilization:max
        expr: max by (job) (instance:pmu_memory_utilization:max)
      - record: job:pmu_memory_latency_seconds:median
        expr: quantile by (job) (0.5, instance:pmu_memory_latency_seconds:max)
      - record: job:pmu_memory_latency_seconds:max
        expr: max by (job) (instance:pmu_memory_latency_seconds:max)
      - record: job:pmu_memory_remote:median
        expr: quantile by (job) (0.5, instance:pmu_memory_remote:ratio)
      - record: job:pmu_memory_remote:max
        expr: max by (job) (instance:pmu_memory_remote:ratio)
      - record: job:pmu_interconnect_utilization:median
        expr: quantile by (job) (0.5, instance:pmu_interconnect_utilization:max)
      - record: job:pmu_interconnect_utilization:max
        expr: max by (job) (instance:pmu_interconnect_utilization:max)
      - record: job:pmu_power_watts:sum
        expr: sum by (job, domain) (instance:pmu_power_watts:sum)
      - record: job:pmu_package_temperature_celsius:median
        expr: quantile by (job) (0.5, instance:pmu_package_temperature_celsius:max)
      - record: job:pmu_package_temperature_celsius:max
        expr: max by (job) (instance:pmu_package_temperature_celsius:max)
      - record: job:pmu_accelerator_input_bytes:rate2m
        expr: sum by (job, kind) (rate(pmu_accelerator_input_bytes_total[2m]))
      - record: job:pmu_accelerator_utilization:max
        expr: max by (job, engine) (engine:pmu_accelerator_utilization:ratio)

      # The same for each model of processor, so that unlike machines share no median.
      - record: job_model:pmu_nodes:count
        expr: count by (job, model_name) (instance:pmu_processor:info)
      - record: job_model:pmu_ipc:ratio
        expr: |
          sum by (job, model_name) (socket:pmu_cpu_instructions:rate2m * on (job, instance) group_left (model_name) instance:pmu_processor:info)
            / (sum by (job, model_name) (socket:pmu_cpu_cycles:rate2m * on (job, instance) group_left (model_name) instance:pmu_processor:info) > 0)
      - record: job_model:pmu_core_frequency_hertz:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_core_frequency_hertz:avg * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_uncore_frequency_hertz:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_uncore_frequency_hertz:avg * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_read_bytes:rate2m
        expr: sum by (job, model_name, technology) (socket:pmu_memory_read_bytes:rate2m * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_written_bytes:rate2m
        expr: sum by (job, model_name, technology) (socket:pmu_memory_written_bytes:rate2m * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_transferred_bytes:rate2m
        expr: sum by (job, model_name, technology) (socket:pmu_memory_transferred_bytes:rate2m * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_utilization:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_memory_utilization:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_utilization:max
        expr: max by (job, model_name) (instance:pmu_memory_utilization:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_latency_seconds:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_memory_latency_seconds:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_latency_seconds:max
        expr: max by (job, model_name) (instance:pmu_memory_latency_seconds:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_remote:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_memory_remote:ratio * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_memory_remote:max
        expr: max by (job, model_name) (instance:pmu_memory_remote:ratio * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_interconnect_utilization:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_interconnect_utilization:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_interconnect_utilization:max
        expr: max by (job, model_name) (instance:pmu_interconnect_utilization:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_package_temperature_celsius:median
        expr: quantile by (job, model_name) (0.5, instance:pmu_package_temperature_celsius:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_package_temperature_celsius:max
        expr: max by (job, model_name) (instance:pmu_package_temperature_celsius:max * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_power_watts:sum
        expr: sum by (job, model_name, domain) (instance:pmu_power_watts:sum * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_throttled:max
        expr: max by (job, model_name, cause) (socket:pmu_throttled:ratio * on (job, instance) group_left (model_name) instance:pmu_processor:info)
      - record: job_model:pmu_smis:max
        expr: max by (job, model_name) (instance:pmu_smis:rate5m * on (job, instance) group_left (model_name) instance:pmu_processor:info)
