# Sierra Forest's uncore, with newer cores. The codes are those of Intel's perfmon list, CWF/.
name: clearwaterforest
title: Intel Clearwater Forest
extends: sierraforest
match: {vendor: GenuineIntel, family: 6, models: 0xdd, gives_way: true}
checked: documents
events:
  TOPDOWN_FE_BOUND.ALL_P: cpu/event=0x9c,umask=0x01/
  TOPDOWN_RETIRING.ALL_P: cpu/event=0xc2,umask=0x02/
  TOPDOWN_BE_BOUND.ALL_P: cpu/event=0xa4,umask=0x02/
