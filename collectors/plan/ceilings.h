#pragma once

#include <vector>

#include "collectors/model/definition.h"
#include "collectors/model/plan.h"

namespace pmu {

/// Pairs each histogram of shares with the gauge of its socket that they are shares of.
std::vector<CeilingPlan> find_ceilings(const CollectorDefinition& definition, const Layout& layout);

}  // namespace pmu
