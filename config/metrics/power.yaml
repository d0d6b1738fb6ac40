collector: power
help: Energy, power limits and time spent in sleep states.
priority: 80
on_every_socket: true
metrics:
  pmu_energy_joules_total:
    in_history: true
    help: Energy used. The package includes the cores; the platform is the whole machine, and
      appears on one socket; NVIDIA's module is the package and its GPU.
    never_zero: true
    series:
      - {role: package_joules, labels: {domain: package}}
      - {role: dram_joules, labels: {domain: dram}, optional: true}
      - {role: cores_joules, labels: {domain: cores}, optional: true}
      - {role: platform_joules, labels: {domain: platform}, node: never, optional: true}
      - {role: module_joules, labels: {domain: module}, optional: true, own_to_some: true}
  pmu_power_limit_watts:
    help: The long-term power limit, where one is enforced.
    type: gauge
    series:
      - {role: package_limit_watts, labels: {domain: package}, optional: true}
      - {role: dram_limit_watts, labels: {domain: dram}, optional: true}
      - {role: cores_limit_watts, labels: {domain: cores}, optional: true}
      - {role: platform_limit_watts, labels: {domain: platform}, node: never, optional: true}
  pmu_core_cstate_seconds_total:
    help: Time spent in a sleep state, added up over the cores.
    by: numa_node
    series:
      - {role: core_c1_seconds, labels: {state: c1}, optional: true}
      - {role: core_c3_seconds, labels: {state: c3}, optional: true}
      - {role: core_c6_seconds, labels: {state: c6}, optional: true}
      - {role: core_c7_seconds, labels: {state: c7}, optional: true}
  pmu_package_cstate_seconds_total:
    help: Time that the whole package spent in a sleep state.
    series:
      - {role: package_c2_seconds, labels: {state: c2}, optional: true}
      - {role: package_c3_seconds, labels: {state: c3}, optional: true}
      - {role: package_c6_seconds, labels: {state: c6}, optional: true}
      - {role: package_c7_seconds, labels: {state: c7}, optional: true}
      - {role: package_c8_seconds, labels: {state: c8}, optional: true}
      - {role: package_c9_seconds, labels: {state: c9}, optional: true}
      - {role: package_c10_seconds, labels: {state: c10}, optional: true}

events:
  energy_pkg: power/energy-pkg/
  energy_ram: power/energy-ram/
  energy_cores: power/energy-cores/
  energy_psys: {event: power/energy-psys/, boxes: one_per_machine}
  powercap_pkg: powercap/energy-pkg/
  powercap_ram: powercap/energy-ram/
  powercap_cores: powercap/energy-cores/
  powercap_psys: {event: powercap/energy-psys/, boxes: one_per_machine}
  limit_pkg: powercap/limit-pkg/
  limit_ram: powercap/limit-ram/
  limit_cores: powercap/limit-cores/
  limit_psys: {event: powercap/limit-psys/, boxes: one_per_machine}
  limited_pkg: powercap/enabled-pkg/
  limited_ram: powercap/enabled-ram/
  limited_cores: powercap/enabled-cores/
  limited_psys: {event: powercap/enabled-psys/, boxes: one_per_machine}
  tsc: {event: msr/tsc/, boxes: one_per_series}
  core_c1: cstate_core/c1-residency/
  core_c3: cstate_core/c3-residency/
  core_c6: cstate_core/c6-residency/
  core_c7: cstate_core/c7-residency/
  package_c2: cstate_pkg/c2-residency/
  package_c3: cstate_pkg/c3-residency/
  package_c6: cstate_pkg/c6-residency/
  package_c7: cstate_pkg/c7-residency/
  package_c8: cstate_pkg/c8-residency/
  package_c9: cstate_pkg/c9-residency/
  package_c10: cstate_pkg/c10-residency/
roles:
  package_joules: [energy_pkg, powercap_pkg]
  dram_joules: [energy_ram, powercap_ram]
  # On AMD powercap's "core" zone is a single core, so only Intel's platforms fall back on it.
  cores_joules: energy_cores
  platform_joules: [energy_psys, powercap_psys]
  package_limit_watts: "limit_pkg if limit_pkg * limited_pkg > 0 else #NA"
  dram_limit_watts: "limit_ram if limit_ram * limited_ram > 0 else #NA"
  cores_limit_watts: "limit_cores if limit_cores * limited_cores > 0 else #NA"
  platform_limit_watts: "limit_psys if limit_psys * limited_psys > 0 else #NA"
  # Residency counters tick at the rate of the time stamp counter.
  tsc_period: duration_time / tsc
  core_c1_seconds: core_c1 * tsc_period
  core_c3_seconds: core_c3 * tsc_period
  core_c6_seconds: core_c6 * tsc_period
  core_c7_seconds: core_c7 * tsc_period
  package_c2_seconds: package_c2 * tsc_period
  package_c3_seconds: package_c3 * tsc_period
  package_c6_seconds: package_c6 * tsc_period
  package_c7_seconds: package_c7 * tsc_period
  package_c8_seconds: package_c8 * tsc_period
  package_c9_seconds: package_c9 * tsc_period
  package_c10_seconds: package_c10 * tsc_period
