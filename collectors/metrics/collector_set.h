#pragma once

#include <list>
#include <map>
#include <string>

#include "collectors/metrics/collector.h"

namespace pmu {

/// All the collectors of a plan, read one after another on the caller's thread.
class CollectorSet {
 public:
  CollectorSet(Host& host, SourceOpener& opener, Plan plan);

  /// Reads every collector as its timer would.
  void read();

  std::list<Collector>& collectors() { return collectors_; }

  /// Each counter series that is present, by a name such as pmu_cpu_cycles_total{socket=0}.
  std::map<std::string, double> totals();

 private:
  std::list<Collector> collectors_;
};

}  // namespace pmu
