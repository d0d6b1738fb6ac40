#include "collectors/metrics/series.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pmu {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// A deficit that lasts this long is a bias and not noise. Kept, it would hide what comes next.
constexpr double kLongestDeficit = 300;

// The slowest energy counter has a unit of 1 J, and ticks many times in this many seconds.
constexpr double kLongestStandstill = 0.5;

// A share is above 1 by more than timing explains if it is this high for this many seconds.
constexpr double kHighestShare = 1.05;
constexpr double kLongestExcess = 0.5;

Series::Series(const SeriesPlan& plan, const Family& family, Account& account,
               std::span<const Tally* const> tallies)
    : plan_(&plan), family_(&family), account_(&account) {
  for (const auto& input : plan.inputs) {
    for (const auto& operand : input.operands) {
      const Tally& tally = *tallies[operand.source];
      marks_.push_back({tally.total(operand.counter), tally.seconds()});
    }
  }
}

bool Series::is_sum() const {
  return plan_->program->linear() && family_->type == MetricType::kCounter;
}

std::optional<double> Series::elapsed(const Round& round) const {
  double sum = 0;
  int counters = 0;
  const Mark* mark = marks_.data();
  for (const auto& input : plan_->inputs) {
    for (const auto& operand : input.operands) {
      const double seconds = round.tallies[operand.source]->seconds() - mark++->seconds;
      if (operand.level) continue;
      if (seconds <= 0) return 0;
      sum += seconds;
      ++counters;
    }
  }
  if (counters == 0) return std::nullopt;
  return sum / counters;
}

double Series::evaluate(const Round& round, double seconds) {
  // Groups are read one after another, and one may have missed an interval. A plain sum catches
  // up. For anything else, each count is first brought to the same length of time.
  const bool catches_up = is_sum();
  round.scratch.clear();
  Mark* mark = marks_.data();
  for (const auto& input : plan_->inputs) {
    double combined = input.constant;
    for (const auto& operand : input.operands) {
      const Tally& tally = *round.tallies[operand.source];
      const Mark now{tally.total(operand.counter), tally.seconds()};
      const Mark then = std::exchange(*mark++, now);
      double value = operand.scale * (operand.level ? now.total : now.total - then.total);
      if (!operand.level && !catches_up) value *= seconds / (now.seconds - then.seconds);
      const bool first = &operand == input.operands.data();
      combined = !plan_->highest ? combined + value : first ? value : std::max(combined, value);
    }
    round.scratch.push_back(combined);
  }
  return plan_->program->run(round.scratch, seconds);
}

bool Series::counters_stand_still(const Round& round) const {
  bool has_counters = false;
  for (const auto& input : plan_->inputs) {
    for (const auto& operand : input.operands) {
      const Tally& tally = *round.tallies[operand.source];
      if (tally.total(operand.counter) != 0 || tally.seconds() < kLongestStandstill) return false;
      has_counters = true;
    }
  }
  return has_counters;
}

/// A difference of counts can dip below zero in an interval, and a total may not. The dip is taken
/// off the next intervals, or the total would rise with the number of readings.
void Series::add_to_total(double amount, double seconds) {
  const double net = amount - account_->deficit;
  account_->values[0] += std::max(net, 0.0);
  account_->deficit_seconds = net < 0 ? account_->deficit_seconds + seconds : 0;
  account_->deficit = net < 0 && account_->deficit_seconds < kLongestDeficit ? -net : 0;
}

bool Series::take_excess() {
  if (seconds_in_excess_ < kLongestExcess) return false;
  seconds_in_excess_ = 0;
  return true;
}

void Series::refute() { account_->refuted = account_->values[0]; }

bool Series::is_refuted() const {
  return account_->refuted > 0 && account_->values[0] <= account_->refuted;
}

void Series::observe(double value, double seconds) {
  seconds_in_excess_ = value > kHighestShare ? seconds_in_excess_ + seconds : 0;
  const auto& bounds = family_->buckets;
  for (std::size_t i = 0; i < bounds.size(); ++i) account_->values[i] += value <= bounds[i] ? 1 : 0;
  account_->values[bounds.size()] += 1;
  account_->values[bounds.size() + 1] += value;
}

void Series::update(const Round& round) {
  withheld_ = true;
  never_counted_ = false;
  for (const auto& input : plan_->inputs) {
    for (const auto& operand : input.operands) {
      if (round.tallies[operand.source]->measured(operand.counter)) continue;
      // The last value of a gauge must not come back after the gap.
      if (family_->type == MetricType::kGauge) account_->values[0] = kNan;
      return;
    }
  }

  never_counted_ = plan_->never_zero && counters_stand_still(round);
  if (never_counted_) return;

  withheld_ = false;
  const auto seconds = elapsed(round);
  if (family_->type == MetricType::kCounter) {
    if (seconds == 0 && !plan_->program->linear()) return;
  } else if (seconds && (*seconds == 0 || *seconds < round.shortest_window ||
                         (family_->type == MetricType::kHistogram && !round.takes_sample))) {
    // A histogram appears with its first sample.
    withheld_ =
        family_->type == MetricType::kHistogram && account_->values[family_->buckets.size()] == 0;
    return;
  }

  const double value = evaluate(round, seconds.value_or(0));
  withheld_ = !std::isfinite(value);
  if (family_->type == MetricType::kGauge) account_->values[0] = withheld_ ? kNan : value;
  if (withheld_) return;
  if (family_->type == MetricType::kCounter) add_to_total(value, seconds.value_or(0));
  if (family_->type == MetricType::kHistogram) observe(std::max(value, 0.0), seconds.value_or(0));
}

void Series::settle(const Round& round) {
  if (!withheld_ || !is_sum()) return;
  if (const double value = evaluate(round, 0); std::isfinite(value)) add_to_total(value, 0);
}

void Series::write(std::vector<double>& values) const {
  for (const double value : account_->values) values.push_back(withheld_ ? kNan : value);
}

}  // namespace pmu
