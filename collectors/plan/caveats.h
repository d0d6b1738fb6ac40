#pragma once

#include "collectors/model/machine.h"
#include "collectors/model/plan.h"

namespace pmu {

/// Says where the PMUs that a collector uses count less than their events' names suggest.
void add_caveats(const Machine& machine, CollectorPlan& plan);

}  // namespace pmu
