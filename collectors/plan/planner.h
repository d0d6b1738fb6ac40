#pragma once

#include <cstddef>
#include <vector>

#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/plan.h"
#include "collectors/model/settings.h"
#include "collectors/model/workloads.h"

namespace pmu {

/// Descriptors that no collector may take: connections, timers, and files that are read and closed.
inline constexpr std::size_t kReservedDescriptors = 256;

/// Plans every collector, enabled or not, within a limit on open descriptors. To plan only the
/// collectors of workloads, give what the others take as `beside`.
Plan make_plan(const std::vector<CollectorDefinition>& definitions, const Machine& machine,
               const Settings& settings, std::size_t descriptor_limit,
               const Workloads& workloads = {}, const Usage& beside = {});

}  // namespace pmu
