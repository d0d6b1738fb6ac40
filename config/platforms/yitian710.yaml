# From Documentation/admin-guide/perf/alibaba_pmu.rst in Linux.
name: yitian710
title: Alibaba Yitian 710
extends: neoverse-n2
match: {vendor: "0x41", models: 0xd49, pmus: "ali_drw_*", gives_way: true}
checked: event_list
events:
  hif_wr: ali_drw/event=0x01/
  hif_rd: ali_drw/event=0x02/
  hif_rmw: ali_drw/event=0x03/
roles:
  ddr_read_bytes: 64 * hif_rd
  ddr_written_bytes: 64 * (hif_wr + hif_rmw)
