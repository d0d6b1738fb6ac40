#pragma once

#include <memory>

#include "collectors/metrics/collector.h"

namespace pmu {

/// Fine readings of energy are a side channel. A yield or a new plan makes a collector read out of
/// turn, and this keeps such readings off the page.
class EnergyLimiter {
 public:
  /// The collector's latest series, or those that were last given if they are too close in time.
  std::shared_ptr<const Snapshot> snapshot_of(Collector& collector, Duration now) {
    const CollectorPlan& plan = collector.plan();
    if (!plan.reads_energy()) return collector.snapshot();
    if (!given_ || now - given_read_at_ >= plan.refresh) {
      if (given_ && collector.read_at() - given_read_at_ < plan.refresh) collector.read();
      given_ = collector.snapshot();
      given_read_at_ = collector.read_at();
    }
    return given_;
  }

 private:
  std::shared_ptr<const Snapshot> given_;
  Duration given_read_at_{};
};

}  // namespace pmu
