#pragma once

#include <functional>
#include <vector>

#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/settings.h"

namespace pmu {

/// The machine as cgroups see it: the cores alone, with an event `cpu-clock`. `boxes_of` gives a
/// core PMU its new boxes. Until then its CPUs have no label but their socket, and that only on
/// request.
Machine machine_of_cgroups(const Machine& machine, bool by_socket,
                           const std::function<std::vector<Box>(const Pmu&)>& boxes_of);

/// Without the metrics that count or name workloads, and without events that no cgroup can own.
CollectorDefinition measured_part(CollectorDefinition definition);

bool is_by_socket(const CollectorDefinition& definition, const Settings& settings);

}  // namespace pmu
