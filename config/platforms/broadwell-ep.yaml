name: broadwell-ep
title: Intel Broadwell-EP
extends: haswell-ep
match: {vendor: GenuineIntel, family: 6, models: 0x4f}
checked: event_list
registers: broadwell-ep
likwid: broadwell-ep
events:
  LLC_REFERENCES.PCIE_NS_PARTIAL_WRITE: uncore_cbox/event=0x35,umask=0x01,filter_opc=0x180,filter_tid=0x3e,tid_en=1/
  FP_ARITH_INST_RETIRED.SCALAR_DOUBLE: cpu/event=0xc7,umask=0x01/
  FP_ARITH_INST_RETIRED.SCALAR_SINGLE: cpu/event=0xc7,umask=0x02/
  FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE: cpu/event=0xc7,umask=0x04/
  FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE: cpu/event=0xc7,umask=0x08/
  FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE: cpu/event=0xc7,umask=0x10/
  FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE: cpu/event=0xc7,umask=0x20/
roles:
  double_flops: >-
    FP_ARITH_INST_RETIRED.SCALAR_DOUBLE + 2 * FP_ARITH_INST_RETIRED.128B_PACKED_DOUBLE +
    4 * FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE
  single_flops: >-
    FP_ARITH_INST_RETIRED.SCALAR_SINGLE + 4 * FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE +
    8 * FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE
  io_written_bytes: 64 * (LLC_REFERENCES.PCIE_WRITE + LLC_REFERENCES.PCIE_NS_PARTIAL_WRITE)
