#pragma once

#include <string>

#include "collectors/model/machine.h"
#include "collectors/model/platform.h"

namespace pmu {

/// A family of PMUs in a message: "'uncore_imc' counters", or "package temperature sensor".
std::string in_words(std::string family);

/// Fills in Machine::missing, for each family of the platform that the kernel does not show.
void explain_missing_units(const Platform& platform, Machine& machine);

}  // namespace pmu
