#pragma once

#include <string>
#include <vector>

#include "daemon/figures/collector_state.h"
#include "daemon/figures/overview.h"
#include "daemon/figures/window.h"

namespace pmu {

/// The names, sorted, of those collectors that any figure comes from.
std::vector<std::string> collectors_with_figures(const std::vector<CollectorState>& states);

/// The one definition of the figures that people are shown.
Overview make_overview(const RateWindow& window, const std::vector<CollectorState>& states);

}  // namespace pmu
