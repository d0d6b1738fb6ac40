# What Ampere's processors share. Their watchpoints on the mesh's data channel, and the factor of 32
# bytes, are those of Ampere's ampere-pmu-profiler, which also takes the meshes in socket order.
name: ampere
extends: arm
units:
  arm_cmn: {counters: 8, placed_by: distinct_cpus_or_order}
  power_meter: {driver: xgene_hwmon}
  package_temperature: {driver: xgene_hwmon}
events:
  meter_io: power_meter/energy-io/
roles:
  package_joules: meter_cores + meter_io
