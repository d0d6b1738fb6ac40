#include "collectors/model/plan.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmu {
namespace {

std::size_t descriptors_of(const std::vector<SourceSpec>& sources) {
  std::size_t descriptors = 0;
  for (const auto& source : sources) {
    const SourceRules rules = source.rules();
    // Where the source has cpu-clock events of its own, one of them serves a formula too.
    const auto clocks = rules.more_descriptors > 0
                            ? std::ranges::count(source.counters, true, &CounterSpec::cpu_clock)
                            : 0;
    descriptors +=
        (source.counters.size() - clocks) * rules.descriptors_per_event + rules.more_descriptors;
  }
  return descriptors;
}

}  // namespace

std::size_t descriptors_of(const CollectorPlan& plan) {
  // Probes run one at a time, and close what they open.
  std::size_t probing = 0;
  for (const auto& probe : plan.probes) probing = std::max(probing, descriptors_of(probe.boxes));
  return descriptors_of(plan.sources) + probing + (plan.cgroups ? plan.cgroups->descriptors : 0);
}

Error too_few_descriptors(std::size_t needed, std::size_t limit) {
  return {
      Reason::kFdLimit,
      fmt::format("the plan needs {} descriptors and {} are allowed", needed, limit),
      fmt::format("raise the hard limit, as with LimitNOFILE={} in the service's unit", needed)};
}

void Usage::add(const CollectorPlan& collector) {
  descriptors += descriptors_of(collector);
  for (const UnitUse& use : collector.units) counters[use.family] += use.counters;
}

}  // namespace pmu
