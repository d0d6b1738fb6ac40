# Its uncore is a new design, of which this file has what Intel's perfmon list, DMR/, settles.
name: diamondrapids
title: Intel Diamond Rapids
extends: xeon
match: {vendor: GenuineIntel, family: 19, models: 0x01, gives_way: true}
checked: documents
units:
  cpu: {counters: 8}
  power: {driver: intel_rapl_tpmi}
  uncore_imc: {counters: 8, per_controller: 1, since_linux: "7.0"}
  uncore_ubox:
  uncore_irp:
  core_voltage:
events:
  # They count column accesses, each of which moves 64 bytes on DDR5.
  UNC_M_CAS_COUNT.RD: uncore_imc/event=0x04,umask=0xc5/
  UNC_M_CAS_COUNT.WR: uncore_imc/event=0x04,umask=0xca/
roles:
  ddr_transfers_per_second:
    unsupported: the memory clock does not tell DDR5 modules from MRDIMMs of twice their speed
    fix: set `collectors.memory.peak_bytes_per_second`
