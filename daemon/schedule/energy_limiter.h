#pragma once

#include <memory>

#include "collectors/metrics/collector.h"

namespace pmu {

/// Fine readings of energy are a side channel. A yield, a new plan or a timer makes a collector
/// read out of turn, and two collectors could be scraped alternately. So a reading reaches the page
/// only if it was taken in a round that the scheduler calls for all of them at once.
class EnergyLimiter {
 public:
  /// The series of the latest round, which may be this one.
  std::shared_ptr<const Snapshot> snapshot_of(Collector& collector, bool is_round, Duration now) {
    const CollectorPlan& plan = collector.plan();
    if (!plan.reads_energy()) return collector.snapshot();
    // A collector that was late for the last round would otherwise read twice in a moment.
    if (!given_ || (is_round && now - given_read_at_ >= plan.refresh)) {
      if (given_) collector.read();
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
