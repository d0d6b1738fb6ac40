#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace pmu {

/// Gives each event a different one of the counters in its mask, if that can be done. High counters
/// are preferred, because perf and others fill a unit from counter 0 without looking.
std::optional<std::vector<int>> assign_counters(const std::vector<std::uint32_t>& allowed);

}  // namespace pmu
