collector: interconnect
help: Traffic on the links between sockets, and on NVIDIA's links to GPUs.
priority: 70
on_every_socket: true
metrics:
  pmu_interconnect_transmit_bytes_total:
    help: Payload sent on a link. What one socket sends, another receives.
    by: [link, peer_socket]
    series: {role: link_transmit_bytes}
  pmu_interconnect_receive_bytes_total:
    help: Payload received on a link.
    by: [link, peer_socket]
    series: {role: link_receive_bytes}
  pmu_interconnect_transmit_busy_seconds_total:
    help: Time spent sending payload and protocol. Its rate is the link's utilisation.
    by: [link, peer_socket]
    series: {role: link_transmit_busy_seconds}
  pmu_nvlink_read_bytes_total:
    help: Bytes that GPUs, and other sockets' devices, read over a link of this NVIDIA processor.
    series:
      - {role: c2c_read_bytes, labels: {link: c2c}, optional: true, own_to_some: true}
      - {role: cnvlink_read_bytes, labels: {link: cnvlink}, optional: true, own_to_some: true}
  pmu_nvlink_written_bytes_total:
    help: Bytes that they wrote over it.
    series:
      - {role: c2c_written_bytes, labels: {link: c2c}, optional: true, own_to_some: true}
      - {role: cnvlink_written_bytes, labels: {link: cnvlink}, optional: true, own_to_some: true}
