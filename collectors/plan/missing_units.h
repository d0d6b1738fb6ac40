#pragma once

#include "collectors/model/machine.h"
#include "collectors/model/platform.h"

namespace pmu {

/// Fills in Machine::missing, for each family of the platform that the kernel does not show.
void explain_missing_units(const Platform& platform, Machine& machine);

}  // namespace pmu
