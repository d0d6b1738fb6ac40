#include "collectors/metrics/cgroup_totals.h"

#include <algorithm>
#include <cmath>

namespace pmu {
namespace {

constexpr double kNanosecond = 1e-9;
// A cgroup can miss its group's turn. A longer wait is starvation, and stays unknown.
constexpr double kMostOwedNanoseconds = 1e9;
constexpr double kActivityHalfLife = 60;

}  // namespace

CgroupTotals::CgroupTotals(const CgroupTablePlan& plan) { change_plan(plan, {}); }

void CgroupTotals::change_plan(const CgroupTablePlan& plan,
                               const std::vector<std::optional<std::size_t>>& origins) {
  counters_.assign(plan.clocks.size(), {});
  const std::vector<Total> old = std::exchange(series_, {});
  for (const Family& family : plan.layout) {
    series_.insert(series_.end(), family.series.size(),
                   {.shown = family.type == MetricType::kCounter ? 0 : std::nan("")});
  }
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i]) series_[i] = old[*origins[i]];
  }
}

void CgroupTotals::add(const CgroupUsage& usage) {
  if (usage.first_counter + usage.counts.size() > counters_.size()) return;
  for (std::size_t i = 0; i < usage.counts.size(); ++i) {
    Counter& counter = counters_[usage.first_counter + i];
    counter.booked += static_cast<double>(usage.counts[i]);
    counter.on_cpu += static_cast<double>(usage.nanoseconds);
  }
  activity_ += static_cast<double>(usage.nanoseconds) * kNanosecond;
}

void CgroupTotals::estimate(const CgroupTablePlan& plan, bool multiplexed) {
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    Counter& counter = counters_[i];
    const double running = counters_[plan.clocks[i]].booked;
    const double wanted = (multiplexed ? counter.on_cpu : running) + counter.owed;
    const double stretch = running > 0 ? std::max(wanted / running, 1.0) : 1;
    counter.estimate = plan.clocks[i] == i ? counter.on_cpu : counter.booked * stretch;
    counter.owed = running > 0 || wanted > kMostOwedNanoseconds ? 0 : wanted;
    counter.for_gauges += counter.estimate;
  }
  for (Counter& counter : counters_) counter.booked = counter.on_cpu = 0;
}

double CgroupTotals::evaluate(const SeriesPlan& series, double Counter::* amount,
                              double seconds) const {
  std::vector<double> inputs;
  for (const InputPlan& input : series.inputs) {
    double& sum = inputs.emplace_back(input.constant);
    for (const Operand& operand : input.operands)
      sum += operand.scale * counters_[operand.counter].*amount;
  }
  return series.program->run(inputs, seconds);
}

void CgroupTotals::settle(const CgroupTablePlan& plan, const CgroupRound& round) {
  estimate(plan, round.multiplexed);
  activity_ *= std::exp2(-round.seconds / kActivityHalfLife);
  std::size_t position = 0;
  for (const Family& family : plan.layout) {
    for (const std::size_t end = position + family.series.size(); position < end; ++position) {
      Total& total = series_[position];
      if (family.type == MetricType::kCounter) {
        const double amount = evaluate(plan.series[position], &Counter::estimate, round.seconds);
        if (std::isfinite(amount)) total.shown = std::max(total.shown, total.sum += amount);
      } else if (round.gauge_seconds > 0) {
        const double level =
            evaluate(plan.series[position], &Counter::for_gauges, round.gauge_seconds);
        total.shown = std::isfinite(level) ? level : std::nan("");
      }
    }
  }
  if (round.gauge_seconds == 0) return;
  for (Counter& counter : counters_) counter.for_gauges = 0;
}

}  // namespace pmu
