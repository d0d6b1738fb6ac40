#pragma once

#include <optional>

#include "collectors/direct/counter_service.h"
#include "collectors/direct/register_map.h"
#include "collectors/opener/engine/box_registers.h"

namespace pmu::direct {

/// A box that a locator found.
struct LocatedBox {
  FoundBox box;
  Place place;
  Layout layout;
  /// The box should be there and cannot be reached. It is kept, so that sums without it are
  /// withheld.
  std::optional<Error> fault;
};

}  // namespace pmu::direct
