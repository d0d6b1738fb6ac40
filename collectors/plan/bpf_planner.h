#pragma once

#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/plan.h"
#include "collectors/model/settings.h"

namespace pmu {

/// Plans a collector whose counts a BPF program books to cgroups. Where a group of `lender` has its
/// events, it reads that group, which then gets a cpu-clock event.
CollectorPlan plan_with_bpf(const CollectorDefinition& definition, const Machine& machine,
                            const Settings& settings, const CgroupChoice& choice,
                            CollectorPlan& lender);

}  // namespace pmu
