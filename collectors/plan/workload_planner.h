#pragma once

#include <cstddef>

#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/plan.h"
#include "collectors/model/settings.h"
#include "collectors/model/workloads.h"

namespace pmu {

/// Plans a collector that has series for each workload, beside the other collectors. It
/// counts as many workloads as the descriptors that those leave allow. `lender` is the plan of the
/// collector that it shares counters with, or null.
CollectorPlan plan_workloads(const CollectorDefinition& definition, const Machine& machine,
                             const Settings& settings, const Workloads& workloads,
                             const Usage& others, std::size_t descriptor_limit,
                             CollectorPlan* lender);

}  // namespace pmu
