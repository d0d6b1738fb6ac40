#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "collectors/base/error.h"
#include "collectors/model/plan.h"

namespace pmu {

/// How a collector's latest reading went.
struct Health {
  bool up = false;  ///< It has series, and every one of its sources was read.
  Error status{Reason::kOk};
  std::size_t units_discovered = 0;
  std::size_t units_active = 0;
  /// Each is the mean over the collector's groups, added up since the start.
  double enabled_seconds = 0;
  double running_seconds = 0;
  double planned_coverage = 1;  ///< See CollectorPlan::coverage.
  std::uint64_t errors = 0;
  double duration_seconds = 0;
  /// The series that are withheld because their counters have never moved; null if there is none.
  std::shared_ptr<const std::vector<Omission>> never_counted;

  /// The two times are read a moment apart, so they need not be quite equal.
  bool is_multiplexed() const { return running_seconds < 0.99 * enabled_seconds; }
};

}  // namespace pmu
