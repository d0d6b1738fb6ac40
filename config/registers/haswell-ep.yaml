# Source: Linux arch/x86/events/intel/uncore_snbep.c, the hswep_ tables.
extends: xeon
processors: {vendor: GenuineIntel, family: 6, models: [0x3f]}
buses: {ubox: 0x2f1e, node_id: 0x40, node_map: 0x54, others_follow: higher}
global_control: {at: 0x700, freeze: 31, unfreeze: 29, clock: {control: 0x703, counter: 0x704}}

units:
  uncore_ubox:
    layout: {counters: 2, width: 44, control: 0x705, counter: 0x709}
    max_rate: 6e10
    filters: [{at: 0x707, bits: 0-31}]
    terms: {thresh: config:24-28, filter_tid: config1:0, filter_cid: config1:5}

  uncore_pcu:
    terms:
      thresh: config:24-28
      occ_sel: config:14-15
      occ_invert: config:30
      occ_edge: config:31
      filter_band0: config1:0-7
      filter_band1: config1:8-15
      filter_band2: config1:16-23
      filter_band3: config1:24-31

  uncore_cbox:
    find:
      {locator: msr, base: 0xe00, stride: 0x10, boxes: 18, count: {by: cores, at: 0x702, bits: 0-4}}
    layout: {counters: 4, box_control: 0, control: 1, counter: 8}
    restricted:
      - {events: [0x01, 0x09, 0x11, 0x36, 0x3b, 0x3e], counters: 0}
      - {events: [0x38], counters: 0-1}
    filters:
      - {at: 5, bits: 0-31, read_by: [[0x80000, 0x80000], [0x34, 0xff]]}
      - at: 6
        bits: 32-63
        read_by: [[0x0135, 0x01ff], [0x0136, 0x01ff], [0x4000, 0x4000]]  # by opcode, by node
    terms:
      tid_en: config:19
      filter_tid: config1:0-5
      filter_link: config1:6-8
      filter_state: config1:17-23
      filter_nid: config1:32-47
      filter_opc: config1:52-60
      filter_c6: config1:61
      filter_nc: config1:62
      filter_isoc: config1:63

  uncore_sbox:
    find:
      locator: msr
      base: 0x720
      stride: 10
      boxes: 4
      count: {by: die_kind, id: 0x2fc0, at: 0x94, bits: 6-7, counts: [2, 4, 4, 4]}
    layout: {counters: 4, width: 44, box_control: 0, control: 1, counter: 6}
    max_rate: 6e10
    terms: {tid_en: config:19}

  uncore_ha:
    find: {locator: pci, functions: [0x2f30, 0x2f38]}
    layout: &pci {counters: 4, box_control: 0xf4, control: 0xd8, counter: 0xa0}

  uncore_imc:
    find: {locator: pci, functions: [0x2fb0, 0x2fb1, 0x2fb4, 0x2fb5, 0x2fd0, 0x2fd1, 0x2fd4, 0x2fd5]}
    layout: *pci
    fixed: {control: 0xf0, counter: 0xd0}
    events:
      clockticks: {config: 0x0000}
      cas_count_read: {config: 0x0304, scale: 6.103515625e-5, unit: MiB}
      cas_count_write: {config: 0x0c04, scale: 6.103515625e-5, unit: MiB}

  uncore_qpi:
    find: {locator: pci, functions: [0x2f32, 0x2f33, 0x2f3a]}
    layout: *pci
    terms: {event: "config:0-7,21"}

  uncore_r3qpi:
    find: {locator: pci, functions: [0x2f36, 0x2f37, 0x2f3e]}
    layout: {counters: 3, width: 44, box_control: 0xf4, control: 0xd8, counter: 0xa0}
    max_rate: 6e10
    restricted:
      - {events: [0x13], counters: 0}
      - {events: [0x01, 0x10, 0x11, 0x12, 0x14, 0x15, 0x1f, 0x20, 0x21, 0x22, 0x23, 0x25, 0x26,
                  0x28, 0x29, 0x2c, 0x2d, 0x2e, 0x2f, 0x31, 0x32, 0x33, 0x34, 0x36, 0x37, 0x38, 0x39],
         counters: 0-1}

  uncore_r2pcie:
    lone: true
    find: {locator: pci, functions: [0x2f34]}
    layout: *pci
    restricted:
      - {events: [0x13, 0x23, 0x24, 0x25, 0x27, 0x2a], counters: 0}
      - {events: [0x10, 0x11, 0x26, 0x28, 0x29, 0x2b, 0x2c, 0x2d, 0x32, 0x33, 0x34, 0x35],
         counters: 0-1}

  # Counters 0 and 1 watch one half of this unit, and 2 and 3 the other. Placed freely, an event
  # would change its meaning with its counter, so only the half that perf fills first is used.
  uncore_irp:
    lone: true
    find: {locator: pci, functions: [0x2f39]}
    layout: {counters: 2, box_control: 0xf4, control: 0xd8, counter: 0xa0}
