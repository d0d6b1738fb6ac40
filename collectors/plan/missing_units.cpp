#include "collectors/plan/missing_units.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmu {

std::string in_words(std::string family) {
  if (!family.ends_with("_temperature") && !family.ends_with("_voltage")) {
    return fmt::format("'{}' counters", family);
  }
  std::ranges::replace(family, '_', ' ');
  return family + " sensor";
}

namespace {

bool kernel_shows(const Machine& machine, const std::string& family) {
  return std::ranges::any_of(
      machine.pmus, [&](const Pmu& pmu) { return pmu.family == family && !pmu.is_direct(); });
}

/// A driver that is built in may not be among the modules, but its other units give it away.
bool is_loaded(const std::string& driver, const Platform& platform, const Machine& machine) {
  return machine.drivers.contains(driver) ||
         std::ranges::any_of(platform.units, [&](const auto& entry) {
           return entry.second.driver == driver && kernel_shows(machine, entry.first);
         });
}

Error why_missing(const std::string& family, const UnitDescription& unit, const Platform& platform,
                  const Machine& machine) {
  const bool has_registers = !platform.registers.empty();
  const Cause cause = has_registers ? Cause::kNeedsDirectAccess : Cause::kOther;
  if (machine.processor.hypervisor) {
    return {Reason::kNotPresent, "this virtual machine has no " + in_words(family),
            family == "cpu" ? "have the hypervisor offer a PMU, or run on bare metal"
                            : "run the exporter on the host"};
  }
  if (unit.driver == "direct") {
    return {Reason::kNotPresent, "the kernel has no driver for the " + in_words(family),
            has_registers ? "use `backend: direct`" : "", 0, cause};
  }
  Error error{Reason::kNotPresent, "the kernel shows no " + in_words(family)};
  if (unit.driver.empty()) return error;

  error.cause = cause;
  // Unless a platform's file says otherwise, it was written from the drivers of Linux 6.12.
  const std::string update = fmt::format("if the kernel is older than Linux {}, update it{}",
                                         unit.since_linux.empty() ? "6.12" : unit.since_linux,
                                         has_registers ? " or use `backend: direct`" : "");
  if (is_loaded(unit.driver, platform, machine)) {
    error.message += fmt::format(", although {} is loaded", unit.driver);
    error.fix = update;
  } else {
    error.fix = fmt::format("run `sudo modprobe {}`, and list it in /etc/modules-load.d; {}",
                            unit.driver, update);
  }
  return error;
}

}  // namespace

void explain_missing_units(const Platform& platform, Machine& machine) {
  for (const auto& [family, unit] : platform.units) {
    if (kernel_shows(machine, family)) continue;
    machine.missing.try_emplace(family, why_missing(family, unit, platform, machine));
  }
}

}  // namespace pmu
