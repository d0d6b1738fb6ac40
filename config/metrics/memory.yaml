collector: memory
help: Traffic of the memory controllers, and how close it comes to their peak.
priority: 90
on_every_socket: true
interval: 1s
granularities:
  socket: []
  controller: [controller]
  channel: [controller, channel]
default_granularity: socket
options:
  peak_bytes_per_second:
    kind: number
    help: The DDR peak of each socket, in place of the one that is worked out.
metrics:
  pmu_memory_read_bytes_total:
    in_history: true
    help: Bytes read from this socket's memory, whoever asked for them.
    by: numa_node
    series:
      - {role: ddr_read_bytes, labels: {technology: ddr}}
      - {role: pmem_read_bytes, labels: {technology: pmem}, node: unless_memory_only_nodes, optional: true}
      - {role: hbm_read_bytes, labels: {technology: hbm}, node: unless_memory_only_nodes, optional: true}
      - {role: cxl_read_bytes, labels: {technology: cxl}, node: unless_memory_only_nodes, optional: true}
  pmu_memory_written_bytes_total:
    in_history: true
    help: Bytes written to this socket's memory, whoever wrote them.
    by: numa_node
    series:
      - {role: ddr_written_bytes, labels: {technology: ddr}}
      - {role: pmem_written_bytes, labels: {technology: pmem}, node: unless_memory_only_nodes, optional: true}
      - {role: hbm_written_bytes, labels: {technology: hbm}, node: unless_memory_only_nodes, optional: true}
      - {role: cxl_written_bytes, labels: {technology: cxl}, node: unless_memory_only_nodes, optional: true}
  pmu_memory_transferred_bytes_total:
    in_history: true
    help: Bytes read from and written to this socket's memory, only where the two cannot be told apart.
    by: numa_node
    series: {role: ddr_transferred_bytes, labels: {technology: ddr}, instead_of: ddr_read_bytes}
  pmu_memory_peak_bytes_per_second:
    in_history: true
    help: The most that the socket's populated channels can carry, reads and writes together.
    type: gauge
    granular: false
    series: {role: ddr_peak, labels: {technology: ddr}}
  pmu_memory_utilization_ratio:
    help: DDR traffic as a share of the peak, in samples as long as the collector's interval.
    type: histogram
    buckets: &shares [0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    granular: false
    share_of: pmu_memory_peak_bytes_per_second
    if_exceeded: give the true figure as `collectors.memory.peak_bytes_per_second`
    series: {role: ddr_utilization}
  pmu_memory_fullest_controller_utilization_ratio:
    help: The same for whichever of the socket's controllers is fullest in each sample. It exists
      where a socket has several NUMA nodes.
    type: histogram
    buckets: *shares
    granular: false
    share_of: pmu_memory_peak_bytes_per_second
    series:
      role: utilization_of_a_byte_on_each_channel
      times_highest: {role: ddr_bytes_per_channel, by: controller}
      optional: true

events:
  hsmp_ddr_peak: hsmp/ddr-peak/
roles:  # A channel moves 8 bytes in each transfer.
  ddr_peak:
    - {formula: "#peak_bytes_per_second", labels: {origin: config}}
    - formula: "8 * #dimm_transfers_per_second * populated_channels if populated_channels > 0 else #NA"
      labels: {origin: smbios}
    - formula: "8 * ddr_transfers_per_second if ddr_transfers_per_second > 0 else #NA"
      labels: {origin: clock}
    - {formula: "hsmp_ddr_peak if hsmp_ddr_peak > 0 else #NA", labels: {origin: hsmp}}
  populated_channels: ddr_channels
  ddr_bytes: ddr_read_bytes + ddr_written_bytes
  ddr_utilization: ddr_bytes / duration_time / ddr_peak
  ddr_bytes_per_channel: d_ratio(ddr_bytes, populated_channels)
  # With one node in a socket, interleaving keeps its controllers equally full.
  utilization_of_a_byte_on_each_channel: >-
    populated_channels / duration_time / ddr_peak if #num_numa_nodes > #num_packages else #NA
