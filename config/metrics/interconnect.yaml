collector: interconnect
help: Traffic on the links between sockets.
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
