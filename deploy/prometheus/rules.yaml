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
              / sum without (numa_node, die, origin) (pmu_memory_peak_bytes_per_second{technology="ddr"})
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
