#include "collectors/model/plan.h"

#include <algorithm>

namespace pmu {
namespace {

constexpr std::size_t kCpuClocksOfACgroup = 2;  // See open_cgroup_source.

std::size_t descriptors_of(const std::vector<SourceSpec>& sources) {
  std::size_t descriptors = 0;
  for (const auto& source : sources) {
    if (source.access == Access::kPerf || source.access == Access::kFile) {
      descriptors += source.counters.size() + (source.cgroup.empty() ? 0 : kCpuClocksOfACgroup);
    }
  }
  return descriptors;
}

}  // namespace

std::size_t descriptors_of(const CollectorPlan& plan) {
  // Probes run one at a time, and close what they open.
  std::size_t probing = 0;
  for (const auto& probe : plan.probes) probing = std::max(probing, descriptors_of(probe.boxes));
  return descriptors_of(plan.sources) + probing;
}

void Usage::add(const CollectorPlan& collector) {
  descriptors += descriptors_of(collector);
  for (const UnitUse& use : collector.units) counters[use.family] += use.counters;
}

}  // namespace pmu
