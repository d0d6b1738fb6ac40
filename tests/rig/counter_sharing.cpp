#include "tests/rig/counter_sharing.h"

#include <algorithm>
#include <bit>

namespace pmu::test {
namespace {

/// For each event that gets no fixed counter, the general counters that can count it.
std::vector<std::uint32_t> demands(const FakePmu& pmu, const Groups& groups, bool watchdog) {
  std::vector<std::uint64_t> configs;
  if (watchdog && pmu.watchdog) configs.push_back(*pmu.watchdog);
  for (const PerfGroupSpec* group : groups) {
    for (const auto& counter : group->counters) {
      if (!counter.cpu_clock) configs.push_back(counter.encoding.config[0]);
    }
  }
  std::vector<std::uint32_t> masks;
  auto unused = pmu.fixed;
  for (const auto config : configs) {
    if (pmu.counters == 0 || unused.erase(config) > 0) continue;
    const auto rule = pmu.restricted.find(config & 0xff);
    masks.push_back(rule != pmu.restricted.end() ? rule->second : (1U << pmu.counters) - 1);
  }
  return masks;
}

}  // namespace

int counters_needed(const FakePmu& pmu, const Groups& groups, bool watchdog) {
  return static_cast<int>(demands(pmu, groups, watchdog).size());
}

bool run_together(const FakePmu& pmu, const Groups& groups, bool watchdog) {
  std::set<std::uint64_t> filters{0};
  for (const PerfGroupSpec* group : groups) {
    for (const auto& counter : group->counters) filters.insert(counter.encoding.config[1]);
  }
  if (pmu.one_filter && filters.size() > 2) return false;

  // Hall's condition. Of any two real masks, one holds the other or they are apart.
  const auto masks = demands(pmu, groups, watchdog);
  return std::ranges::all_of(masks, [&](std::uint32_t mask) {
    const auto within = [&](std::uint32_t other) { return (other & ~mask) == 0; };
    return std::ranges::count_if(masks, within) <= std::popcount(mask);
  });
}

std::vector<double> shares_of_time(const FakePmu& pmu, const Groups& groups, bool watchdog) {
  std::vector<double> shares(groups.size());
  for (std::size_t head = 0; head < groups.size(); ++head) {
    Groups running;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const std::size_t next = (head + i) % groups.size();
      running.push_back(groups[next]);
      if (!run_together(pmu, running, watchdog)) break;
      shares[next] += 1;
    }
  }
  for (double& share : shares) share /= static_cast<double>(groups.size());
  return shares;
}

}  // namespace pmu::test
