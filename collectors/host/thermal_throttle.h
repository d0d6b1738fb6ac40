#pragma once

#include "collectors/host/host.h"
#include "collectors/model/machine.h"

namespace pmu {

/// Adds the PMU `thermal_throttle` for each Intel package. Its alias `package-time` counts the
/// seconds of the episodes of heat throttling that have ended.
void discover_thermal_throttle(Host& host, Machine& machine);

}  // namespace pmu
