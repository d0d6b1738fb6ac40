collector: thermal
help: Temperatures, and with direct access the cores' voltage.
priority: 45
on_every_socket: true
granularities: {socket: [], numa_node: [numa_node], cpu: [numa_node, core]}
default_granularity: socket
metrics:
  pmu_package_temperature_celsius:
    help: Temperature of the package.
    type: gauge
    highest: true
    series: {role: package_celsius}
  pmu_core_temperature_celsius:
    help: Temperature of the hottest core, or of each core.
    type: gauge
    highest: true
    series: {role: core_celsius, optional: true}
  pmu_core_voltage_volts:
    help: The highest voltage of any core, or that of each core.
    type: gauge
    highest: true
    series: {role: core_volts, optional: true}

events:
  package_temperature: package_temperature/temperature/
  core_temperature: core_temperature/temperature/
  core_voltage: core_voltage/voltage/
roles:
  package_celsius: package_temperature
  core_celsius: core_temperature
  core_volts: core_voltage
