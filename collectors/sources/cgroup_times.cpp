#include "collectors/sources/cgroup_times.h"

#include <algorithm>
#include <utility>

namespace pmu {
namespace {

/// A cgroup that runs for moments can miss its group's turn by chance, and that time is estimated
/// with the next turn. Turns last a few milliseconds, so a longer wait is starvation.
constexpr Duration kLongestWait = std::chrono::milliseconds{50};

}  // namespace

void CgroupTimes::add(const CgroupInterval& interval) {
  // Even an idle cgroup's times move, because a recording tells readings apart by them.
  constexpr Duration kTick{1};
  const Duration none{};
  const Duration behind = interval.on_cpu - interval.counting;
  const Duration lost = std::max(behind - std::exchange(ahead_, std::max(-behind, none)), none);

  // A group that does not fit is started and stopped again, which its cpu-clock event sees.
  const bool had_a_turn =
      interval.counting > none && (interval.counted || interval.counting > lost);
  if (!had_a_turn) {
    waiting_ += lost;
    const bool is_starved = lost > none && waiting_ >= kLongestWait;
    enabled_ += is_starved ? lost : kTick;
    running_ += is_starved ? none : kTick;
    return;
  }

  // The two cpu-clock events start and stop a little apart at each switch of tasks.
  const bool is_skew = !interval.multiplexed && lost < interval.counting / 10;
  const Duration waited = std::exchange(waiting_, none);
  enabled_ += interval.counting + (is_skew ? none : lost) + (waited < kLongestWait ? waited : none);
  running_ += interval.counting;
}

}  // namespace pmu
