collector: throttling
help: Time in which power, heat or PROCHOT holds the clock back, and stops by firmware.
gives_way: true
priority: 50
on_every_socket: true
metrics:
  pmu_package_throttled_seconds_total:
    in_history: true
    help: Time in which this cause held the package's clock back. Causes can overlap. On AMD it is
      estimated from a sample each second.
    highest: true  # Xeon 6 has a power controller on each die.
    series:
      - {role: power_limited_seconds, labels: {cause: power}}
      - {role: heat_limited_seconds, labels: {cause: thermal}}
      - {role: prochot_seconds, labels: {cause: prochot}}
  pmu_smis_total:
    in_history: true
    help: System management interrupts. Each stops the whole machine, and counts once.
    whole_machine: true
    series: {role: smis}

events:
  hsmp_power_limited: hsmp/power-limited/
  hsmp_heat_limited: hsmp/heat-limited/
  hsmp_prochot: hsmp/prochot/
roles:
  # A guest is stopped by the host's SMIs, and is shown none of them.
  smis: "#NA if #is_guest else smis_on_one_cpu"
