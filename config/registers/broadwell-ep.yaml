# Source: Linux arch/x86/events/intel/uncore_snbep.c, the bdx_ tables.
extends: haswell-ep
processors: {vendor: GenuineIntel, family: 6, models: [0x4f]}
buses: {ubox: 0x6f1e, node_id: 0x40, node_map: 0x54, others_follow: higher}

units:
  uncore_ubox:
    layout: {counters: 2, control: 0x705, counter: 0x709}

  uncore_pcu:
    restricted: {events: [0x80], counters: 1-3}

  uncore_cbox:
    find:
      {locator: msr, base: 0xe00, stride: 0x10, boxes: 24, count: {by: cores, at: 0x702, bits: 0-4}}
    restricted:
      - {events: [0x11, 0x36, 0x3e], counters: 0}
      - {events: [0x09], counters: 0-1}

  uncore_sbox:
    find:
      locator: msr
      base: 0x720
      stride: 10
      boxes: 4
      count: {by: die_kind, id: 0x6fc0, at: 0x94, bits: 6-7, counts: [0, 4, 4, 4]}
    layout: {counters: 4, box_control: 0, control: 1, counter: 6}

  uncore_ha:
    find: {locator: pci, functions: [0x6f30, 0x6f38]}

  uncore_imc:
    find: {locator: pci, functions: [0x6fb0, 0x6fb1, 0x6fb4, 0x6fb5, 0x6fd0, 0x6fd1, 0x6fd4, 0x6fd5]}

  uncore_qpi:
    find: {locator: pci, functions: [0x6f32, 0x6f33, 0x6f3a]}

  uncore_r3qpi:
    find: {locator: pci, functions: [0x6f36, 0x6f37, 0x6f3e]}
    layout: {counters: 3, box_control: 0xf4, control: 0xd8, counter: 0xa0}
    restricted:
      - {events: [0x13], counters: 0}
      - {events: [0x10, 0x11, 0x14, 0x15, 0x1f, 0x20, 0x21, 0x22, 0x23, 0x25, 0x26, 0x28,
                  0x29, 0x2c, 0x2d, 0x2e, 0x2f, 0x33, 0x34, 0x36, 0x37, 0x38, 0x39],
         counters: 0-1}

  uncore_r2pcie:
    find: {locator: pci, functions: [0x6f34]}
    restricted:
      - {events: [0x13, 0x23, 0x25], counters: 0}
      - {events: [0x10, 0x11, 0x26, 0x28, 0x2c, 0x2d], counters: 0-1}

  uncore_irp:
    find: {locator: pci, functions: [0x6f39]}
