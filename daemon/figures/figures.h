#pragma once

#include <string_view>
#include <vector>

#include "daemon/figures/collector_state.h"
#include "daemon/figures/overview.h"
#include "daemon/figures/window.h"

namespace pmu {

/// Whether any figure comes from the collector.
bool feeds_figures(std::string_view collector);

/// The one definition of the figures that people are shown.
Overview make_overview(const RateWindow& window, const std::vector<CollectorState>& states);

}  // namespace pmu
