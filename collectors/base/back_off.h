#pragma once

#include <algorithm>

#include "collectors/base/time.h"

namespace pmu {

/// Says when to try again. Each wait is twice the one before, up to a limit.
class BackOff {
 public:
  /// The first wait is none.
  BackOff(Duration shortest, Duration longest) : shortest_(shortest), longest_(longest) {}
  /// Something has failed just now, and the first wait has begun.
  BackOff(Duration shortest, Duration longest, Duration now) : BackOff(shortest, longest) {
    wait_ = shortest;
    fail(now);
  }

  bool is_due(Duration now) const { return now >= due_; }
  void fail(Duration now) {
    due_ = now + wait_;
    wait_ = std::clamp(wait_ * 2, shortest_, longest_);
  }
  void reset() { *this = {shortest_, longest_}; }

 private:
  Duration shortest_;
  Duration longest_;
  Duration wait_{};
  Duration due_ = Duration::min();
};

}  // namespace pmu
