#pragma once

#include "collectors/base/time.h"

namespace pmu {

/// What one group of a cgroup's events did on one CPU between two reads.
struct CgroupInterval {
  Duration on_cpu{};         ///< The cgroup ran. It is read a moment before the rest.
  Duration counting{};       ///< The group had the counters.
  bool counted = false;      ///< Some count moved.
  bool multiplexed = false;  ///< The kernel's own two times disagree, by whatever amount.
};

/// Works out a cgroup's enabled and running times from cpu-clock events. The kernel's are of no
/// use: it brings a cgroup's clock up to date only now and then, and books all that has passed to
/// whichever group has its turn at that moment.
class CgroupTimes {
 public:
  void add(const CgroupInterval& interval);

  Duration enabled() const { return enabled_; }
  Duration running() const { return running_; }

 private:
  Duration enabled_{};
  Duration running_{};
  Duration ahead_{};    // What the latest interval counted after `on_cpu` had been read.
  Duration waiting_{};  // Run since the group last had a turn.
};

}  // namespace pmu
