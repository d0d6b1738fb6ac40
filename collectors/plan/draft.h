#pragma once

#include <memory>
#include <span>
#include <vector>

#include "collectors/model/definition.h"
#include "collectors/model/program.h"
#include "collectors/plan/resolver.h"

namespace pmu {

/// A series whose counters have no groups yet.
struct Draft {
  std::shared_ptr<const Program> program;
  std::vector<const Input*> inputs;             ///< In the program's order.
  std::vector<std::vector<const Site*>> sites;  ///< For each input.
  const MetricDefinition* metric = nullptr;
  bool optional = false;
};

/// Multiplies `whole`, whose formula is `factor`, by the highest value that `each` has in any of
/// the parts. There must be at least one.
Draft times_highest(const Formula& factor, const Draft& whole, const Formula& each,
                    std::span<const Draft> parts);

}  // namespace pmu
