#pragma once

#include <linux/capability.h>

#include <vector>

#include "collectors/base/result.h"

namespace pmu {

/// Whether this thread may use a capability, such as CAP_PERFMON.
bool has_capability(int capability);

/// Gives up every other capability for good: no program that this thread runs gets one back, even
/// as root. Each thread has its own capabilities, so call it before there is a second.
Result<void> keep_only_capabilities(const std::vector<int>& kept);

}  // namespace pmu
