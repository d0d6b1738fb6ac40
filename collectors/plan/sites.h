#pragma once

#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/machine.h"
#include "collectors/model/settings.h"
#include "collectors/model/source_spec.h"

namespace pmu {

/// One event on one box. It points into the Machine.
struct Site {
  const Pmu* pmu;
  const Box* box;
  Labels labels;
  CounterSpec counter;
  double scale = 1;
};

/// Every place where the machine can count an event, or why there is none. The reason is
/// kNotPresent only when the machine lacks the boxes or the alias.
Result<std::vector<Site>> find_sites(const Event& event, const Machine& machine, Backend backend);

/// The boxes that could count the event too, if their CPUs were not isolated.
std::vector<const IsolatedBox*> find_isolated(const Event& event, const Machine& machine,
                                              Backend backend);

/// Why the series of such boxes are left out.
Error left_to_isolation();

/// A source on the site's box, with no counters yet.
SourceSpec empty_source(const Site& site);

}  // namespace pmu
