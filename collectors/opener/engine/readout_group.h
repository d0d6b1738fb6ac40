#pragma once

#include <memory>
#include <vector>

#include "collectors/host/host.h"
#include "collectors/opener/engine/group.h"
#include "collectors/opener/engine/located_box.h"

namespace pmu::direct {

/// Opens free-running counters or sensors. They need no write, and any number can share them.
Result<std::unique_ptr<Group>> open_readouts(const Unit& unit, const LocatedBox& site,
                                             const std::vector<CounterSpec>& counters,
                                             RegisterSpaces& spaces, Host& host);

}  // namespace pmu::direct
