# From Documentation/admin-guide/perf/nvidia-tegra410-pmu.rst in Linux 7.1. This processor's PMU for
# NVLink-C2C counts no bytes.
name: vera
title: NVIDIA Vera
extends: arm
match: {vendor: "0x4e", models: 0x010, gives_way: true}
units:
  arm_cmn:
  nvidia_ucf_pmu: {driver: nvidia_cspmu, since_linux: "7.1"}
  nvidia_pcie_pmu: {other_names: "nvidia_pcie_pmu_*_rc", number_label: stack, driver: nvidia_cspmu}
  power_meter: {driver: acpi_power_meter}
events:
  ucf_cycles: nvidia_ucf_pmu/cycles/
  dram_reads: nvidia_ucf_pmu/mem_bytes_rd,dst_loc_cmem=1/
  dram_writes: nvidia_ucf_pmu/mem_bytes_wr,dst_loc_cmem=1/
  remote_reads: nvidia_ucf_pmu/mem_bytes_rd,dst_rem=1/
  remote_writes: nvidia_ucf_pmu/mem_bytes_wr,dst_rem=1/
  peers_reads: nvidia_ucf_pmu/mem_bytes_rd,src_rem=1/
  peers_writes: nvidia_ucf_pmu/mem_bytes_wr,src_rem=1/
  latency_cycles: nvidia_cmem_latency_pmu/cycles/
  rd_req: nvidia_cmem_latency_pmu/rd_req/
  rd_cum_outs: nvidia_cmem_latency_pmu/rd_cum_outs/
  pcie_rd_bytes: nvidia_pcie_pmu/rd_bytes/
  pcie_wr_bytes: nvidia_pcie_pmu/wr_bytes/
  meter_module: power_meter/energy-module/
roles:
  ddr_read_bytes: dram_reads
  ddr_written_bytes: dram_writes
  # A request is for half of a cache line.
  llc_read_misses: rd_req / 2
  llc_read_miss_wait_seconds: rd_cum_outs / 2 * duration_time / latency_cycles
  uncore_cycles: ucf_cycles
  link_transmit_bytes: "remote_writes + peers_reads if #num_packages > 1 else #NA"
  link_receive_bytes: "remote_reads + peers_writes if #num_packages > 1 else #NA"
  io_read_bytes: pcie_rd_bytes
  io_written_bytes: pcie_wr_bytes
  module_joules: meter_module
