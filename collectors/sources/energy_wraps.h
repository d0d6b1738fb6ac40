#pragma once

#include <cstdint>
#include <vector>

#include "collectors/model/reading.h"

namespace pmu {

/// Mends the counts of a driver that lets them fall by the counter's range at each wrap, as
/// rapl_event_update in Linux's drivers/powercap/intel_rapl_common.c does on Xeon 6.
///
/// The fall itself tells the range, which powercap would too but for containers that hide it.
class EnergyWraps {
 public:
  explicit EnergyWraps(std::size_t counters) : counters_(counters) {}

  /// The counts are in 2^-32 J. A fall that no wrap explains is left as it is.
  void mend(Reading& reading);

 private:
  struct Counter {
    std::uint64_t previous = 0;
    std::uint64_t lost = 0;
  };

  Duration previous_time_{};
  std::vector<Counter> counters_;
};

}  // namespace pmu
