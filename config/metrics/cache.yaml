collector: cache
help: Memory latency as the last-level cache sees it, the uncore clock, and local and remote reads.
priority: 30
on_every_socket: true
metrics:
  pmu_llc_read_misses_total:
    help: Reads from this socket's cores that missed the last-level cache. On Intel they are the
      demand data reads, and on AMD all requests.
    series: {role: llc_read_misses}
  pmu_llc_read_miss_wait_seconds_total:
    help: Time that those reads waited for their data. Divided by their number, it is the latency.
    series: {role: llc_read_miss_wait_seconds}
  pmu_uncore_cycles_total:
    help: Clock cycles of one slice of the last-level cache.
    series: {role: uncore_cycles}
  pmu_memory_served_read_bytes_total:
    help: Bytes read from this socket's memory, by whether this socket or another asked.
    series:
      - {role: local_read_bytes, labels: {requester: local}}
      - {role: remote_read_bytes, labels: {requester: remote}}

events:
  package_c6: cstate_pkg/c6-residency/
  tsc: {event: msr/tsc/, boxes: one_per_series}
roles:
  # The occupancy grows by one in each uncore cycle for each read that is waiting.
  llc_read_miss_wait_seconds: llc_read_miss_occupancy * uncore_awake_seconds / uncore_cycles
  # The uncore's clock stands still in package C6, whose residency ticks like the time stamp counter.
  uncore_awake_seconds:
    - "duration_time * max(1 - package_c6 / tsc, 0) if #has_deep_idle else duration_time"
    - duration_time
