# Source: Linux arch/x86/events/intel/uncore_snbep.c, the icx_ tables.
extends: xeon
processors: {vendor: GenuineIntel, family: 6, models: [0x6a]}
buses: {ubox: 0x3450, node_id: 0xc0, node_map: 0xd4, others_follow: higher}

units:
  uncore_cha:
    find:
      locator: msr
      bases: [0xe00, 0xe0e, 0xe1c, 0xe2a, 0xe38, 0xe46, 0xe54, 0xe62, 0xe70, 0xe7e, 0xe8c, 0xe9a,
              0xea8, 0xeb6, 0xec4, 0xed2, 0xee0, 0xeee,
              0xf0a, 0xf18, 0xf26, 0xf34, 0xf42, 0xf50, 0xf5e, 0xf6c, 0xf7a, 0xf88, 0xf96, 0xfa4,
              0xfb2, 0xfc0, 0xfce, 0xfdc,
              0xb60, 0xb6e, 0xb7c, 0xb8a, 0xb98, 0xba6]
      # This device is on the bus after its socket's UBOX.
      count: {by: set_bits, id: 0x345b, bus_offset: 1, at: 0x9c, bits: 0-63}
    layout: {counters: 4, box_control: 0, control: 1, counter: 8}
    restricted: {events: [0x11, 0x36], counters: 0}
    filters: [{at: 5, bits: 0-31, read_by: [[0x80000, 0x80000]]}]
    terms: {umask: "config:8-15,32-57", tid_en: config:19, filter_tid: config1:0-9}

  uncore_iio:
    find: &stacks {locator: msr, bases: [0x00, 0x20, 0x40, 0x90, 0xb0, 0xd0]}
    root_buses: &root_buses {id: 0x09a2, at: 0x3f4, bits: 4-6, boxes: [5, 0, 1, 2, 3, 4]}
    layout: {counters: 4, box_control: 0xa50, control: 0xa58, counter: 0xa51}
    restricted:
      - {events: [0x02, 0x03, 0x83], counters: 0-1}
      - {events: [0x88, 0xc0, 0xc5, 0xd5], counters: 2-3}
    terms: {thresh: config:24-35, ch_mask: config:36-47, fc_mask: config:48-50}

  uncore_iio_free_running:
    find: {locator: msr, boxes: 6}
    root_buses: *root_buses
    max_rate: 1e10
    terms: &free_running {event: config:0-7, umask: config:8-15}
    readouts:
      ioclk: {config: 0x10ff, at: [0xa55, 0xa75, 0xa95, 0xae5, 0xb05, 0xb25], bits: 0-47}
      bw_in_port:
        ports: 8
        config: 0x20ff
        at: [0xaa0, 0xab0, 0xac0, 0xb30, 0xb40, 0xb50]
        bits: 0-47
        scale: 3.0517578125e-5
        unit: MiB

  uncore_irp:
    find: *stacks
    layout: {counters: 2, box_control: 0xa4a, control: 0xa4d, counter: 0xa4b}

  uncore_m2pcie:
    find: *stacks
    layout: {counters: 4, box_control: 0xa40, control: 0xa46, counter: 0xa41}
    restricted: {events: [0x14, 0x23, 0x2d], counters: 0-1}

  uncore_m2m:
    find: {locator: pci, functions: [0x344a 12.0, 0x344a 13.0, 0x344a 14.0, 0x344a 15.0]}
    layout: {counters: 4, box_control: 0x438, control: 0x468, control_step: 8, counter: 0x440}
    terms: {umask: "config:8-15,32-39"}

  uncore_upi:
    find: {locator: pci, functions: [0x3441 2.1, 0x3441 3.1, 0x3441 4.1]}
    peer: {up: {at: 0x120, bits: 4}, socket: {at: 0x94, bits: 16-19}}
    layout: {counters: 4, box_control: 0x318, control: 0x350, control_step: 8, counter: 0x320}
    terms: {umask: "config:8-15,32-55"}

  uncore_m3upi:
    find: {locator: pci, functions: [0x3446 5.1, 0x3446 6.1, 0x3446 7.1]}
    layout: {counters: 4, box_control: 0xa0, control: 0xd8, counter: 0xa8}
    restricted:
      - {events: [0x1c, 0x1d, 0x1e, 0x1f], counters: 0}
      - {events: [0x40, 0x4e, 0x4f, 0x50], counters: 0-2}

  # The kernel numbers three channels in each controller, of which two exist.
  uncore_imc:
    find:
      {locator: memory_controllers, id: 0x3451, controllers: 4, bases: [0x22800, 0x26800], numbers: 3}
    layout: {counters: 4, box_control: 0, control: 0x40, counter: 0x08}
    fixed: {control: 0x54, counter: 0x38}
    events:
      clockticks: {config: 0x0000}
      cas_count_read: {config: 0x0f04, scale: 6.103515625e-5, unit: MiB}
      cas_count_write: {config: 0x3004, scale: 6.103515625e-5, unit: MiB}

  uncore_imc_free_running:
    find: {locator: memory_controllers, id: 0x3451, controllers: 4}
    max_rate: 1e10
    terms: *free_running
    readouts:
      dclk: {config: 0x10ff, at: 0x22b0, bits: 0-47}
      read: {config: 0x20ff, at: 0x2290, bits: 0-47, scale: 6.103515625e-5, unit: MiB}
      write: {config: 0x21ff, at: 0x2298, bits: 0-47, scale: 6.103515625e-5, unit: MiB}
      ddrt_read: {config: 0x30ff, at: 0x22a0, bits: 0-47, scale: 6.103515625e-5, unit: MiB}
      ddrt_write: {config: 0x31ff, at: 0x22a8, bits: 0-47, scale: 6.103515625e-5, unit: MiB}

  # The kernel has no C3 here, and parts may leave it at zero. LIKWID's groups read it all the same,
  # so it has a name that the power collector does not look for.
  cstate_core:
    readouts:
      c1-residency: {config: 0, at: 0x660}
      c3: {config: 1, at: 0x3fc}
      c6-residency: {config: 2, at: 0x3fd}

  cstate_pkg:
    readouts:
      c2-residency: {config: 0, at: 0x60d}
      c3: {config: 1, at: 0x3f8}
      c6-residency: {config: 2, at: 0x3f9}
