collector: io
help: Memory traffic of PCIe devices.
priority: 40
on_every_socket: true
metrics:
  pmu_io_read_bytes_total:
    help: Bytes that devices read from memory, as for a disk write or a packet sent.
    by: stack
    series: {role: io_read_bytes}
  pmu_io_written_bytes_total:
    help: Bytes that devices wrote to memory, as for a disk read or a packet received.
    by: stack
    series: {role: io_written_bytes}
  pmu_io_port_written_bytes_total:
    help: The bytes that devices wrote to memory, by root port.
    by: [stack, port]
    series: {role: io_port_written_bytes}
  pmu_io_port_info:
    help: Always 1; names a PCI device behind a root port.
    type: gauge
    by: [stack, port, device, vendor_id, device_id, class, driver]
    lists_pci_devices: true
