# Skylake SP and Cascade Lake.
# Source: Linux arch/x86/events/intel/uncore_snbep.c, the skx_ tables.
extends: xeon
processors: {vendor: GenuineIntel, family: 6, models: [0x55]}
buses: {ubox: 0x2014, node_id: 0xc0, node_map: 0xd4, others_follow: lower}

units:
  uncore_cha:
    find:
      locator: msr
      base: 0xe00
      stride: 0x10
      boxes: 28
      count: {by: set_bits, id: 0x2083, at: 0x9c, bits: 0-27}
    layout: {counters: 4, box_control: 0, control: 1, counter: 8}
    restricted: {events: [0x11, 0x36], counters: 0}
    filters:
      - {at: 5, bits: 0-31, read_by: [[0x80000, 0x80000], [0x34, 0xff], [0x38, 0xff]]}
      - {at: 6, bits: 32-63, read_by: [[0x35, 0xff], [0x36, 0xff]]}
    terms:
      tid_en: config:19
      filter_tid: config1:0-8
      filter_state: config1:17-26
      filter_rem: config1:32
      filter_loc: config1:33
      filter_all_op: config1:35
      filter_nm: config1:36
      filter_not_nm: config1:37
      filter_opc0: config1:41-50
      filter_opc1: config1:51-60
      filter_nc: config1:62
      filter_isoc: config1:63

  uncore_iio:
    find: &stacks {locator: msr, stride: 0x20, boxes: 6}
    root_buses: &root_buses {msr: 0x300}
    layout: {counters: 4, box_control: 0xa40, control: 0xa48, counter: 0xa41}
    restricted:
      - {events: [0x83], counters: 0-1}
      - {events: [0x88, 0x95, 0xc0, 0xc5, 0xd4, 0xd5], counters: 2-3}
    terms: {thresh: config:24-35, ch_mask: config:36-43, fc_mask: config:44-46}

  uncore_iio_free_running:
    find: {locator: msr, boxes: 6}
    root_buses: *root_buses
    max_rate: 4.2e9  # 16 GB/s, at which 36 bits last 17 s
    terms: {event: config:0-7, umask: config:8-15}
    readouts:
      ioclk: {config: 0x10ff, at: 0xa45, stride: 0x20, bits: 0-35}
      bw_in_port:
        {ports: 4, config: 0x20ff, at: 0xb00, stride: 0x10, bits: 0-35, scale: 3.814697265625e-6, unit: MiB}
      bw_out_port:
        {ports: 4, config: 0x24ff, at: 0xb04, stride: 0x10, bits: 0-35, scale: 3.814697265625e-6, unit: MiB}
      util_in_port:
        {ports: 4, config: 0x30ff, config_step: 0x200, at: 0xb08, step: 2, stride: 0x10, bits: 0-35}
      util_out_port:
        {ports: 4, config: 0x31ff, config_step: 0x200, at: 0xb09, step: 2, stride: 0x10, bits: 0-35}

  uncore_irp:
    find: *stacks
    layout: {counters: 2, box_control: 0xa58, control: 0xa5b, counter: 0xa59}

  uncore_imc:
    find:
      locator: pci
      functions: [0x2042 10.2, 0x2046 10.6, 0x204a 11.2, 0x2042 12.2, 0x2046 12.6, 0x204a 13.2]
    layout: &pci {counters: 4, box_control: 0xf4, control: 0xd8, counter: 0xa0}
    fixed: {control: 0xf0, counter: 0xd0}
    events:
      clockticks: {config: 0x0000}
      cas_count_read: {config: 0x0304, scale: 6.103515625e-5, unit: MiB}
      cas_count_write: {config: 0x0c04, scale: 6.103515625e-5, unit: MiB}

  uncore_m2m:
    find: {locator: pci, functions: [0x2066 8.0, 0x2066 9.0]}
    layout: {counters: 4, box_control: 0x258, control: 0x228, control_step: 8, counter: 0x200}

  uncore_upi:
    find: {locator: pci, functions: [0x2058 14.0, 0x2058 15.0, 0x2058 16.0]}
    peer: {up: {at: 0x120, bits: 4}, socket: {at: 0x94, bits: 16-19}}
    layout: {counters: 4, box_control: 0x378, control: 0x350, control_step: 8, counter: 0x318}
    terms: {umask: "config:8-15,32-43,45-55"}

  uncore_m3upi:
    find: {locator: pci, functions: [0x204d 18.1, 0x204e 18.2, 0x204d 18.5]}
    layout: {counters: 3, box_control: 0xf4, control: 0xd8, counter: 0xa0}
    restricted: {events: [0x1d, 0x1e], counters: 0}

  uncore_m2pcie:
    find: {locator: pci, functions: [0x2088 21.1, 0x2088 22.1, 0x2088 23.1, 0x2088 21.5]}
    layout: *pci
    restricted: {events: [0x23], counters: 0-1}
