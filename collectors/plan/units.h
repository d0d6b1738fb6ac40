#pragma once

#include "collectors/model/machine.h"
#include "collectors/model/platform.h"

namespace pmu {

/// Adds what the platform file knows of the machine's PMUs: their limits, the
/// labels of their boxes, the ports of PCI devices, and why a family is missing.
void describe_units(const Platform& platform, Machine& machine);

}  // namespace pmu
