#pragma once

#include <string>

#include "collectors/host/host.h"

namespace pmu {

/// Whether the kernel has the driver now, as a module or built in, as far as sysfs tells.
bool is_driver_loaded(Host& host, const std::string& module);

/// Whether KVM hands the core counters to its guests. It then starts no guest while any core event
/// would count inside one (perf_create_mediated_pmu in kernel/events/core.c, after Linux 6.12).
bool has_mediated_pmu(Host& host);

}  // namespace pmu
