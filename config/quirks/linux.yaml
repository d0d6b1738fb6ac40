# What Linux's drivers do with an event that their files in sysfs do not tell. Every platform starts
# with these rules, and adds its own under `quirks`. docs/adding-a-cpu.md has the keys.
- families: [cpu, "amd_*", "uncore_*"]
  clears_unknown_bits: true

- families: cpu
  offcore_events: [0xb7, 0xbb, 0x2a, 0x2b]

# PERF_EV_CAP_READ_ACTIVE_PKG, in arch/x86/events/intel/uncore.c and arch/x86/events/rapl.c.
- families: ["uncore_*", power]
  reads_on_any_cpu: true

# These units' registers are in memory space, and the driver writes them with 32 bits.
- families: [uncore_imc, uncore_hbm, uncore_cxlcm, uncore_cxldp, uncore_b2cxl]
  writes_lower_half: true

# The *_hw_config and *_enable_event functions in arch/x86/events/intel/uncore_snbep.c. The rules go
# by the terms' names, which only the generations that have such a filter use.
- families: "uncore_*"
  terms:
    - {names: filter_tid, needs: tid_en}
    - names: filter_state
      events: 0x34
      umasks: [0x03, 0x05, 0x09, 0x11, 0x21, 0x31, 0x41, 0x91]
      selects_states: true
    - {names: filter_nid, umask_bits: 0x40}
    - {names: [filter_opc, filter_c6], events: 0x35-0x36, umask_bits: 0x01}
    - names: [filter_opc0, filter_opc1, filter_rem, filter_loc, filter_nm, filter_nc, filter_not_nm,
              filter_isoc, filter_all_op]
      events: 0x35-0x36
    - {names: ["match*", "mask*"], events: 0x38}
    # The driver's mask is right only for the first band.
    - {names: filter_band0, events: 0x0b}
    - {names: filter_band1, events: 0x0c, direct_only: true}
    - {names: filter_band2, events: 0x0d, direct_only: true}
    - {names: filter_band3, events: 0x0e, direct_only: true}
    # The kernel gives this one bit a range that covers half the register.
    - {names: occ_edge, events: []}
    # The power unit's formats claim a whole umask and threshold. It has two bits and five.
    - {names: occ_invert, absent_bits: 0x20003f00}

# Until commit bce61d5c5764, a filter that is left at zero selects no port.
- families: "nvidia_*"
  terms: {names: [root_port, rem_socket, port], zero_means_all: true}

# To perfmon_pmu_event_start() in drivers/dma/idxd/perfmon.c, zero means "leave the register alone",
# so the event would inherit the filter of the counter's last user.
- families: [dsa, iax]
  terms: {names: "filter_*", zero_means_all: true}
