#include "collectors/opener/engine/wide_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pmu::direct {
namespace {

/// A sample's time is taken after its reads, and the process can be held up in between.
constexpr double kClockSlackSeconds = 0.5;
constexpr double kYearSeconds = 365 * 86400.0;

}  // namespace

WideCounts::WideCounts(std::vector<int> widths, double max_rate)
    : widths_(std::move(widths)), max_rate_(max_rate) {
  double seconds = kYearSeconds;
  for (const int width : widths_) seconds = std::min(seconds, std::ldexp(1.0, width) / max_rate);
  wraps_in_ = from_seconds(seconds);
  reading_.values.resize(widths_.size());
}

Duration WideCounts::advance(Duration time) {
  const Duration elapsed = time - clock_.value_or(time);
  clock_ = time;
  reading_.enabled += elapsed;
  return elapsed;
}

void WideCounts::pause(Duration time) {
  advance(time);
  last_.clear();
}

Result<void> WideCounts::sample(const std::vector<std::uint64_t>& raw, Duration time) {
  const Duration elapsed = advance(time);
  std::vector<std::uint64_t> rises = std::exchange(last_, raw);
  if (rises.empty() && !raw.empty()) return {};
  if (elapsed >= wraps_in_) {
    return Error{Reason::kReadFailed,
                 fmt::format("dropped {:.0f} s in which a counter could have wrapped unseen",
                             to_seconds(elapsed))};
  }
  for (std::size_t i = 0; i < raw.size(); ++i) {
    rises[i] = (raw[i] - rises[i]) & ~std::uint64_t{0} >> (64 - widths_[i]);
    if (static_cast<double>(rises[i]) > max_rate_ * (to_seconds(elapsed) + kClockSlackSeconds)) {
      return Error{Reason::kBusy, "dropped an interval in which something reset a counter"};
    }
  }
  for (std::size_t i = 0; i < raw.size(); ++i) reading_.values[i].count += rises[i];
  reading_.running += elapsed;
  return {};
}

}  // namespace pmu::direct
