#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/model/event.h"
#include "collectors/model/pmu.h"

namespace pmu {

/// The names that perf knows with no file: software events, and generic hardware and cache events.
std::vector<std::string> generic_event_names();

/// What one of them means, whatever its letter case. `core` is the cores' PMU, or null.
std::optional<Event> generic_event(std::string_view name, const Pmu* core);

}  // namespace pmu
