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

/// One draft for each value of the label, or the whole if any of its sites lacks it.
std::vector<Draft> split_draft(const Draft& whole, const std::string& label);

/// Adds up the values that `each` has in the parts of `whole`. There must be at least one.
Draft sum_of_parts(const Draft& whole, const Formula& each, std::span<const Draft> parts);

/// Multiplies `whole`, whose formula is `factor`, by the highest value that `each` has in any of
/// the parts. There must be at least one.
Draft times_highest(const Formula& factor, const Draft& whole, const Formula& each,
                    std::span<const Draft> parts);

}  // namespace pmu
