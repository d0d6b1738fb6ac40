#pragma once

#include <string>
#include <string_view>

#include "collectors/base/result.h"
#include "daemon/figures/overview.h"

namespace pmu {

/// The members have the structs' names. A value that is NaN is null, and an empty cause is left
/// out.
std::string to_json(const Overview& overview);

/// Reads that form, as a daemon of any version serves it. All its text is made printable.
Result<Overview> parse_overview(std::string_view json);

}  // namespace pmu
