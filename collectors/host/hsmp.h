#pragma once

#include <string_view>

#include "collectors/host/host.h"
#include "collectors/model/machine.h"

namespace pmu {

/// Adds the PMU `hsmp` for each AMD socket whose firmware answers. Its aliases `power-limited`,
/// `heat-limited` and `prochot` count seconds, and `ddr-peak` is a level in bytes a second.
void discover_hsmp(Host& host, Machine& machine);

/// The value of one of those aliases at this moment: 1 or 0 for a state, or the peak in GB/s.
Result<double> read_hsmp(Host& host, const HsmpSpec& port, std::string_view alias);

}  // namespace pmu
