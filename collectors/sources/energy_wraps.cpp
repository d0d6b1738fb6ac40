#include "collectors/sources/energy_wraps.h"

#include <utility>

namespace pmu {
namespace {

constexpr int kFinestUnit = 16;
constexpr double kMostWatts = 2500;

/// The range of a 32-bit counter whose unit is 2^-n J, in counts of 2^-32 J. The driver rounds the
/// unit down to whole nanojoules, and then down to whole counts (rapl_package_add_pmu).
constexpr std::uint64_t range_of(int n) {
  constexpr std::uint64_t kNanojoules = 1'000'000'000;
  return ((kNanojoules >> n) << 32) / kNanojoules << 32;
}

/// The range that a count lost in falling, if what it then used in `seconds` is possible.
std::uint64_t range_lost(std::uint64_t fall, double seconds) {
  for (int n = kFinestUnit; n > 0; --n) {
    const std::uint64_t range = range_of(n);
    if (fall > range) continue;
    return static_cast<double>((range - fall) >> 32) <= kMostWatts * seconds ? range : 0;
  }
  return 0;
}

}  // namespace

void EnergyWraps::mend(Reading& reading) {
  // The slack is for a reader that is interrupted between the clock and the counter.
  const double seconds =
      to_seconds(reading.enabled - std::exchange(previous_time_, reading.enabled)) + 0.1;
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    Value& value = reading.values[i];
    Counter& counter = counters_[i];
    const std::uint64_t fall = std::exchange(counter.previous, value.count) - value.count;
    const bool fell = fall != 0 && fall >> 63 == 0;
    if (fell) counter.lost += range_lost(fall, seconds);
    value.count += counter.lost;
  }
}

}  // namespace pmu
