# Sapphire Rapids and Emerald Rapids. Most boxes are listed in the firmware's discovery table.
# Source: Linux arch/x86/events/intel/uncore_discovery.c and the spr_ tables of uncore_snbep.c;
# Intel PCM src/types.h for the uncore clock and the global control.
extends: icelake-sp
processors: {vendor: GenuineIntel, family: 6, models: [0x8f, 0xcf]}
buses: {ubox: 0x3250, node_id: 0xc0, node_map: 0xd4, others_follow: higher}
# A box that the table puts at any other MSR is refused, never written to.
discovery: {id: 0x09a7, first_msr: 0x2000, last_msr: 0x3fff}
# There is no enable bit: a control that is not zero counts.
control_bits: {freeze: 0, resets: 8-9}
global_control: {at: 0x2ff0, freeze: 0}

units:
  uncore_ubox:
    layout: {counters: 0}
    fixed: {control: 0x2fde, counter: 0x2fdf}

  uncore_pcu:
    find: {locator: discovery, type: 4}
    filters: []
    terms: {}

  # Some firmware lists the wrong number of CHAs.
  uncore_cha:
    find: {locator: discovery, type: 0, base: 0x2000, stride: 0x10, count: {by: msr, at: 0x2ffe}}
    filters: [{at: 0xe, bits: 0-31, read_by: [[0x10000, 0x10000]]}]
    terms: {umask: "config:8-15,32-63", tid_en: config:16, filter_tid: config1:0-9}

  uncore_iio:
    find: {locator: discovery, type: 1}
    root_buses: {}

  uncore_iio_free_running:
    find: {locator: beside_discovered, type: 1, boxes: 12}
    root_buses: {}
    readouts:
      ioclk: {config: 0x10ff, at: 0x340e, stride: 0x10, bits: 0-47}
      bw_in_port:
        {ports: 8, config: 0x20ff, at: 0x3800, stride: 0x10, bits: 0-47, scale: 3.0517578125e-5, unit: MiB}

  uncore_irp:
    find: {locator: discovery, type: 2}
    terms: &wide_umask {umask: "config:8-15,32-55"}

  uncore_m2pcie:
    find: {locator: discovery, type: 3}
    restricted: {events: [0x14, 0x2d], counters: 0-1}
    terms: *wide_umask

  uncore_imc:
    find: {locator: discovery, type: 6, id: 0x3251}
    events:
      clockticks: {config: 0x0001}
      cas_count_read: {config: 0xcf05, scale: 6.103515625e-5, unit: MiB}
      cas_count_write: {config: 0xf005, scale: 6.103515625e-5, unit: MiB}

  uncore_imc_free_running:
    find: {locator: memory_controllers, id: 0x3251, controllers: 4}
    readouts:
      dclk: {config: 0x10ff, at: 0x22b0, bits: 0-47}
      rpq_cycles: {config: 0x20ff, at: 0x2318, bits: 0-47}
      wpq_cycles: {config: 0x21ff, at: 0x2320, bits: 0-47}

  uncore_m2m:
    find: {locator: discovery, type: 7}
    terms: *wide_umask

  # The table's entries for these two are wrong on some firmware.
  uncore_upi:
    find: {locator: pci, functions: [0x3241 1.1, 0x3241 2.1, 0x3241 3.1, 0x3241 4.1]}

  uncore_m3upi:
    find: {locator: pci, functions: [0x3246 5.1, 0x3246 6.1, 0x3246 7.1, 0x3246 8.1]}
    layout: {counters: 4, box_control: 0xa0, control: 0xd8, control_step: 8, counter: 0xa8}
    terms: *wide_umask

  uncore_mdf:
    find: {locator: discovery, type: 11}
    terms: *wide_umask

  uncore_cxlcm:
    find: {locator: discovery, type: 12, control_step: 8}
    restricted:
      - {events: [0x02, 0x05], counters: 0-3}
      - {events: [0x40, 0x41, 0x42, 0x43, 0x4b, 0x52], counters: 4-7}
    terms: *wide_umask

  uncore_cxldp:
    find: {locator: discovery, type: 13, control_step: 8}
    terms: *wide_umask

  uncore_hbm:
    find: {locator: discovery, type: 14}

  # Linux drivers/dma/idxd/registers.h. The box control has a freeze bit for each counter.
  dsa:
    find: {locator: device_table, id: 0x0b25}
    layout: &device_layout {counters: 8, box_control: 0x20, control: 0x100, control_step: 8, counter: 0x200}
    control_bits: &device_bits {enable: 0, freeze: 0-15}
    terms: &device_terms
      event_category: config:8-11
      event: config:32-59
      filter_wq: config1:0-31
      filter_tc: config1:32-39
      filter_pgsz: config1:40-43
      filter_sz: config1:44-51
      filter_eng: config1:52-59
    own_filters: &device_filters
      step: 32
      registers:
        - {at: 0x300, bits: 0-31}
        - {at: 0x304, bits: 32-39}
        - {at: 0x308, bits: 40-43}
        - {at: 0x30c, bits: 44-51}
        - {at: 0x310, bits: 52-59}

  iax:
    find: {locator: device_table, id: 0x0cfe}
    layout: *device_layout
    control_bits: *device_bits
    terms: *device_terms
    own_filters: *device_filters

  power:
    readouts:
      energy-cores: {config: 1, at: 0x639, bits: 0-31, energy_unit: &unit {at: 0x606, bits: 8-12}}
      energy-pkg: {config: 2, at: 0x611, bits: 0-31, energy_unit: *unit}
      energy-ram: {config: 3, at: 0x619, bits: 0-31, energy_unit: *unit}
      energy-psys: {config: 5, at: 0x64d, bits: 0-31, energy_unit: 0}  # whole joules
