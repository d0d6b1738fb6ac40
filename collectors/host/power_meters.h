#pragma once

#include "collectors/host/host.h"
#include "collectors/model/machine.h"

namespace pmu {

/// Adds the sensors of NVIDIA's and Ampere's processors: PMUs of the family `power_meter`, each
/// with one alias in joules, and Ampere's `package_temperature`.
void discover_power_meters(Host& host, Machine& machine);

}  // namespace pmu
