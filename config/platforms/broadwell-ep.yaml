name: broadwell-ep
title: Intel Broadwell-EP
extends: haswell-ep
match: {vendor: GenuineIntel, family: 6, models: 0x4f}
checked: event_list
registers: broadwell-ep
likwid: broadwell-ep
events:
  LLC_REFERENCES.PCIE_NS_PARTIAL_WRITE: uncore_cbox/event=0x35,umask=0x01,filter_opc=0x180,filter_tid=0x3e,tid_en=1/
roles:
  io_written_bytes: 64 * (LLC_REFERENCES.PCIE_WRITE + LLC_REFERENCES.PCIE_NS_PARTIAL_WRITE)
