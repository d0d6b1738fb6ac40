#include "collectors/metrics/series.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pmu {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Series::Series(const SeriesPlan& plan, const Family& family, std::span<double> account,
               std::span<const Tally* const> tallies)
    : plan_(&plan), family_(&family), account_(account) {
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

void Series::observe(double value) {
  const auto& bounds = family_->buckets;
  for (std::size_t i = 0; i < bounds.size(); ++i) account_[i] += value <= bounds[i] ? 1 : 0;
  account_[bounds.size()] += 1;
  account_[bounds.size() + 1] += value;
}

void Series::update(const Round& round) {
  withheld_ = true;
  for (const auto& input : plan_->inputs) {
    for (const auto& operand : input.operands) {
      if (round.tallies[operand.source]->measured(operand.counter)) continue;
      // The last value of a gauge must not come back after the gap.
      if (family_->type == MetricType::kGauge) account_[0] = kNan;
      return;
    }
  }

  withheld_ = false;
  const auto seconds = elapsed(round);
  if (family_->type == MetricType::kCounter) {
    if (seconds == 0 && !plan_->program->linear()) return;
  } else if (seconds && (*seconds == 0 || *seconds < round.shortest_window ||
                         (family_->type == MetricType::kHistogram && !round.takes_sample))) {
    // A histogram appears with its first sample.
    withheld_ = family_->type == MetricType::kHistogram && account_[family_->buckets.size()] == 0;
    return;
  }

  const double value = evaluate(round, seconds.value_or(0));
  withheld_ = !std::isfinite(value);
  if (family_->type == MetricType::kGauge) account_[0] = withheld_ ? kNan : value;
  if (withheld_) return;
  // A difference of counts can dip below zero in an interval, and a total may not.
  if (family_->type == MetricType::kCounter) account_[0] += std::max(value, 0.0);
  if (family_->type == MetricType::kHistogram) observe(std::max(value, 0.0));
}

void Series::settle(const Round& round) {
  if (!withheld_ || !is_sum()) return;
  if (const double value = evaluate(round, 0); std::isfinite(value))
    account_[0] += std::max(value, 0.0);
}

void Series::write(std::vector<double>& values) const {
  for (const double value : account_) values.push_back(withheld_ ? kNan : value);
}

}  // namespace pmu
