#pragma once

#include <optional>
#include <string_view>

#include "collectors/base/time.h"

namespace pmu {

/// A duration as Prometheus writes it, such as 250ms or 1m30s, with the longer units first.
/// Fractions such as 1.5s are taken too.
std::optional<Duration> parse_duration(std::string_view text);

}  // namespace pmu
