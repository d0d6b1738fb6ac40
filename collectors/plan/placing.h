#pragma once

#include <vector>

#include "collectors/model/machine.h"
#include "collectors/model/platform.h"

namespace pmu {

/// Corrects the socket and node of a family whose cpumask does not simply tell them. A box whose
/// place cannot be known is left with no such label. The PMUs are in the order of their names.
void place_boxes(const UnitDescription& unit, const std::vector<Pmu*>& pmus,
                 const Machine& machine);

}  // namespace pmu
