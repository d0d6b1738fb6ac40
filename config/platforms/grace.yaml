# Documentation/admin-guide/perf/nvidia-pmu.rst in Linux says which PMU sees which traffic. Read data
# is 32 bytes in LIKWID's groups/nvidia_grace/MEM.txt and, for the other socket's, in BSC's Mess.
name: grace
title: NVIDIA Grace
extends: neoverse-v2
match: {vendor: "0x41", models: 0xd4f, pmus: "nvidia_scf_pmu_*", gives_way: true}
checked: lab
units:
  arm_cmn:
  nvidia_scf_pmu: {counters: 8, fixed: {config: 0x100000000}, driver: nvidia_cspmu}
  nvidia_pcie_pmu: {driver: nvidia_cspmu}
  power_meter: {driver: acpi_power_meter}
events:
  scf_cycles: nvidia_scf_pmu/cycles/
  cmem_rd_data: nvidia_scf_pmu/cmem_rd_data/
  cmem_wr_total_bytes: nvidia_scf_pmu/cmem_wr_total_bytes/
  cmem_rd_access: nvidia_scf_pmu/cmem_rd_access/
  cmem_rd_outstanding: nvidia_scf_pmu/cmem_rd_outstanding/
  remote_reads: nvidia_scf_pmu/remote_socket_rd_data/
  remote_writes: nvidia_scf_pmu/remote_socket_wr_total_bytes/
  peers_reads: {event: nvidia_scf_pmu/remote_socket_rd_data/, boxes: of_the_other_socket}
  peers_writes: {event: nvidia_scf_pmu/remote_socket_wr_total_bytes/, boxes: of_the_other_socket}
  pcie_rd_loc: nvidia_pcie_pmu/rd_bytes_loc/
  pcie_rd_rem: nvidia_pcie_pmu/rd_bytes_rem/
  pcie_wr_loc: nvidia_pcie_pmu/wr_bytes_loc/
  pcie_wr_rem: nvidia_pcie_pmu/wr_bytes_rem/
  c2c0_rd_loc: nvidia_nvlink_c2c0_pmu/rd_bytes_loc/
  c2c0_rd_rem: nvidia_nvlink_c2c0_pmu/rd_bytes_rem/
  c2c0_wr_loc: nvidia_nvlink_c2c0_pmu/wr_bytes_loc/
  c2c0_wr_rem: nvidia_nvlink_c2c0_pmu/wr_bytes_rem/
  c2c1_rd_loc: nvidia_nvlink_c2c1_pmu/rd_bytes_loc/
  c2c1_rd_rem: nvidia_nvlink_c2c1_pmu/rd_bytes_rem/
  c2c1_wr_loc: nvidia_nvlink_c2c1_pmu/wr_bytes_loc/
  c2c1_wr_rem: nvidia_nvlink_c2c1_pmu/wr_bytes_rem/
  cnvlink_rd_loc: nvidia_cnvlink_pmu/rd_bytes_loc/
  cnvlink_rd_rem: nvidia_cnvlink_pmu/rd_bytes_rem/
  cnvlink_wr_loc: nvidia_cnvlink_pmu/wr_bytes_loc/
  cnvlink_wr_rem: nvidia_cnvlink_pmu/wr_bytes_rem/
  meter_module: power_meter/energy-module/
roles:
  ddr_read_bytes: {formula: 32 * cmem_rd_data, labels: &cpu {traffic: cpu}}
  ddr_written_bytes: {formula: cmem_wr_total_bytes, labels: *cpu}
  llc_read_misses: cmem_rd_access
  llc_read_miss_occupancy: cmem_rd_outstanding
  uncore_cycles: scf_cycles
  link_transmit_bytes: {formula: remote_writes + 32 * peers_reads, labels: *cpu}
  link_receive_bytes: {formula: 32 * remote_reads + peers_writes, labels: *cpu}
  io_read_bytes: pcie_rd_loc + pcie_rd_rem
  io_written_bytes: pcie_wr_loc + pcie_wr_rem
  # Two Graces with no GPU use only the first of the link's PMUs.
  c2c_read_bytes: [c2c0_rd_loc + c2c0_rd_rem + c2c1_rd_loc + c2c1_rd_rem, c2c0_rd_loc + c2c0_rd_rem]
  c2c_written_bytes: [c2c0_wr_loc + c2c0_wr_rem + c2c1_wr_loc + c2c1_wr_rem, c2c0_wr_loc + c2c0_wr_rem]
  cnvlink_read_bytes: cnvlink_rd_loc + cnvlink_rd_rem
  cnvlink_written_bytes: cnvlink_wr_loc + cnvlink_wr_rem
  module_joules: meter_module
