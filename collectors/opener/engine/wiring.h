#pragma once

#include <vector>

#include "collectors/opener/engine/located_box.h"
#include "collectors/opener/engine/socket_map.h"

namespace pmu::direct {

/// Adds each link's peer and each stack's root bus, where registers tell. Nothing is guessed.
void add_wiring(SocketMap& topology, const Unit& unit, std::vector<LocatedBox>& sites);

}  // namespace pmu::direct
