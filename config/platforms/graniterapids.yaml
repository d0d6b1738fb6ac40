name: graniterapids
title: Intel Granite Rapids
extends: xeon-discovered
match: {vendor: GenuineIntel, family: 6, models: [0xad, 0xae]}
checked: lab
registers: graniterapids
likwid: graniterapids
units:
  power: {driver: intel_rapl_tpmi}
  uncore_upi: {since_linux: "6.14"}
  uncore_imc: {per_controller: 1}
  uncore_iio:
    ports: {count: 8, first_device: 2}
  uncore_m2m:
  uncore_m2pcie:
  uncore_m3upi:
  uncore_b2cmi: {counters: 4}
  uncore_b2cxl: {counters: 4}
  uncore_b2hot: {counters: 4}
  uncore_b2upi: {counters: 4}
  uncore_mdf_sbo: {counters: 4}
events:
  UNC_CHA_CLOCKTICKS: uncore_cha/event=0x01/
  UNC_M_CAS_COUNT_SCH0.RD: uncore_imc/event=0x05,umask=0xcf/
  UNC_M_CAS_COUNT_SCH0.WR: uncore_imc/event=0x05,umask=0xf0/
  UNC_M_CAS_COUNT_SCH1.RD: uncore_imc/event=0x06,umask=0xcf/
  UNC_M_CAS_COUNT_SCH1.WR: uncore_imc/event=0x06,umask=0xf0/
  UNC_CXLCM_RxC_PACK_BUF_INSERTS.MEM_DATA: uncore_cxlcm/event=0x41,umask=0x10/
  UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA: uncore_cxldp/event=0x02,umask=0x20/
probes:
  ddr_channels: {activity: UNC_M_CAS_COUNT_SCH0.RD}
  ddr_clock:
    clock: UNC_M_CLOCKTICKS
    activity: UNC_M_CAS_COUNT_SCH0.RD
    # Not 1000 or 1100: MRDIMMs at 8000 and 8800 MT/s may run the clock at an eighth of their rate.
    megahertz: [1200, 1300, 1400, 1500, 1600, 1800, 2000, 2200]
roles:
  # The compute dies have clocks of their own, so this is the mean over all slices.
  uncore_cycles: UNC_CHA_CLOCKTICKS / source_count(UNC_CHA_CLOCKTICKS)
  ddr_read_bytes: 64 * (UNC_M_CAS_COUNT_SCH0.RD + UNC_M_CAS_COUNT_SCH1.RD)
  ddr_written_bytes: 64 * (UNC_M_CAS_COUNT_SCH0.WR + UNC_M_CAS_COUNT_SCH1.WR)
  ddr_transfers_per_second: 4 * ddr_clock
  cxl_read_bytes: 64 * UNC_CXLCM_RxC_PACK_BUF_INSERTS.MEM_DATA
  cxl_written_bytes: 64 * UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA
