#pragma once

#include <vector>

#include "collectors/opener/engine/locators.h"

namespace pmu::direct {

/// The counters of each DSA or IAA device in a socket. A device says where in its first BAR they
/// are, how many, and how wide.
Result<std::vector<LocatedBox>> by_device_table(Locator& locator, const Unit& unit, int socket);

}  // namespace pmu::direct
