#include "collectors/metrics/tally.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmu {

Tally::Tally(const SourceSpec& spec)
    : name_(spec.pmu),
      max_rate_(spec.rules().times_bound_counts ? spec.max_rate : 0),
      wraps_in_(spec.wraps_in),
      multiplexed_(spec.multiplexed),
      longest_wait_(spec.rules().longest_wait),
      totals_(spec.counters.size()),
      measured_(spec.counters.size()) {
  for (const auto& counter : spec.counters) levels_.push_back(counter.level);
  restart();
}

void Tally::restart() {
  rebase();
  miss();
}

void Tally::rebase() {
  baseline_ = {.values = std::vector<Value>(totals_.size())};
  seen_ = {};
}

void Tally::miss() {
  std::fill(measured_.begin(), measured_.end(), false);
  window_ = {};
}

void Tally::project(const Tally& earliest, const Tally& earlier, const Tally& later,
                    double seconds) {
  const double known = later.seconds_ - earlier.seconds_;
  const double known_before = earlier.seconds_ - earliest.seconds_;
  const double share = known > 0 ? seconds / known : 0;
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    double growth = later.totals_[i] - earlier.totals_[i];
    if (known_before > 0) {
      growth = std::min(growth, (earlier.totals_[i] - earliest.totals_[i]) * known / known_before);
    }
    totals_[i] = std::max(totals_[i], later.totals_[i] + share * growth);
  }
  seconds_ = std::max(seconds_, later.seconds_ + share * known);
  measured_ = later.measured_;
}

bool Tally::measured_any() const { return std::ranges::count(measured_, true) > 0; }

Result<void> Tally::judge(const Reading& reading, Window window) const {
  if (window.running <= Duration::zero() && window.enabled > Duration::zero()) {
    return Error{Reason::kBusy,
                 fmt::format("another tool or collector holds the counters of {}", name_),
                 "they are taken up again as soon as they are free"};
  }
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    if (levels_[i] || !reading.values[i].present) continue;
    if (wraps_in_ && window.enabled > *wraps_in_) {
      return Error{Reason::kReadFailed,
                   fmt::format("{} went unread for long enough to wrap", name_)};
    }
    // A count that went backwards is an enormous one here, whatever the unit. The slack is for a
    // reader that is interrupted between the clock and the counter.
    const std::uint64_t count = reading.values[i].count - baseline_.values[i].count;
    const double most = max_rate_ * (std::max(to_seconds(window.running), 0.0) + 0.1);
    if (count >> 63 != 0 || (max_rate_ > 0 && static_cast<double>(count) > most)) {
      return Error{Reason::kReadFailed,
                   fmt::format("{} gave a count that no hardware can reach", name_)};
    }
  }
  return {};
}

Result<void> Tally::add(const Reading& reading) {
  miss();
  window_ = {std::max(reading.enabled - seen_.enabled, Duration::zero()),
             std::max(reading.running - seen_.running, Duration::zero())};
  seen_ = {reading.enabled, reading.running};

  const Window window{reading.enabled - baseline_.enabled, reading.running - baseline_.running};
  auto verdict = judge(reading, window);
  const bool waits_for_a_turn = window.enabled < longest_wait_;
  if (!verdict && verdict.error().reason == Reason::kBusy && waits_for_a_turn) {
    if (!multiplexed_) return verdict;
    // Our own groups keep it waiting, so its totals are only a little late.
    for (std::size_t i = 0; i < totals_.size(); ++i) measured_[i] = reading.values[i].present;
    return {};
  }

  const bool shared = window.running > Duration::zero() && window.running < window.enabled;
  const double stretch = shared ? to_seconds(window.enabled) / to_seconds(window.running) : 1;
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    const Value& value = reading.values[i];
    if (!value.present) continue;
    const auto count = static_cast<double>(value.count - baseline_.values[i].count);
    if (verdict) totals_[i] = levels_[i] ? value.level : totals_[i] + count * stretch;
    measured_[i] = static_cast<bool>(verdict);
    baseline_.values[i] = value;
  }
  if (verdict) seconds_ += std::max(to_seconds(window.enabled), 0.0);
  baseline_.enabled = reading.enabled;
  baseline_.running = reading.running;
  return verdict;
}

}  // namespace pmu
