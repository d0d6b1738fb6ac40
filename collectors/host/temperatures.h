#pragma once

#include "collectors/host/host.h"
#include "collectors/model/machine.h"

namespace pmu {

inline constexpr const char* kHwmonFolder = "/sys/class/hwmon";

/// Adds PMUs of the families `package_temperature` and `core_temperature`, whose alias
/// `temperature` is in degrees Celsius. A virtual machine gets none.
void discover_temperatures(Host& host, Machine& machine);

}  // namespace pmu
