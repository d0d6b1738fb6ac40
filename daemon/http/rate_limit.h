#pragma once

#include <algorithm>

#include "collectors/base/time.h"

namespace pmu {

/// A token bucket for all clients together: `burst` requests at once, and one more each `interval`.
struct RateLimit {
  Duration interval{};  ///< Zero for no limit.
  int burst = 1;

  /// `owed` is the bucket's state: the time at which it is full again.
  bool admits(Duration now, Duration& owed) const {
    if (interval == Duration::zero()) return true;
    owed = std::max(owed, now);
    if (to_seconds(owed - now) > to_seconds(interval) * (burst - 1)) return false;
    owed += interval;
    return true;
  }

  bool operator==(const RateLimit&) const = default;
};

}  // namespace pmu
