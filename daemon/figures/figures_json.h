#pragma once

#include <string>

#include "daemon/figures/overview.h"

namespace pmu {

/// The members have the structs' names. A value that is NaN is null, and an empty cause is left
/// out.
std::string to_json(const Overview& overview);

}  // namespace pmu
