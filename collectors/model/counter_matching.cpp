#include "collectors/model/counter_matching.h"

#include <algorithm>
#include <bit>

namespace pmu {
namespace {

/// Finds `wanted` a counter, moving others along if need be.
bool seat(std::size_t wanted, const std::vector<std::uint32_t>& allowed, std::vector<int>& seats,
          std::uint32_t& tried) {
  for (const bool evict : {false, true}) {
    for (int counter = 31 - std::countl_zero(allowed[wanted]); counter >= 0; --counter) {
      if ((allowed[wanted] & ~tried & 1U << counter) == 0) continue;
      const auto holder = std::ranges::find(seats, counter);
      if (holder != seats.end()) {
        if (!evict) continue;
        tried |= 1U << counter;
        if (!seat(holder - seats.begin(), allowed, seats, tried)) continue;
      }
      seats[wanted] = counter;
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::vector<int>> assign_counters(const std::vector<std::uint32_t>& allowed) {
  std::vector<int> seats(allowed.size(), -1);
  for (std::size_t i = 0; i < allowed.size(); ++i) {
    std::uint32_t tried = 0;
    if (!seat(i, allowed, seats, tried)) return std::nullopt;
  }
  return seats;
}

}  // namespace pmu
