#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>

#include "collectors/metrics/collector.h"

namespace pmu {

/// Runs a plan on the caller's thread, for every command that measures for a while and ends.
class CollectorSet {
 public:
  CollectorSet(Host& host, SourceOpener& opener, Plan plan);

  /// Waits for up to that long. It gives an exit status if it is time to stop.
  using Pause = std::function<std::optional<int>(Duration)>;

  /// Lets the counters run until `due`, or until `pause` gives a status. Meanwhile it reads so
  /// often that no counter wraps and no sample is missed, and leaves the interval open.
  std::optional<int> run_until(Duration due, const Pause& pause);
  /// The same, asleep.
  void run_until(Duration due);

  /// Reads every collector as its timer would.
  void read();

  std::list<Collector>& collectors() { return collectors_; }

  /// Each counter series that is present, by a name such as pmu_cpu_cycles_total{socket=0}.
  std::map<std::string, double> totals();

 private:
  Host& host_;
  std::list<Collector> collectors_;
};

}  // namespace pmu
