#include "collectors/metrics/history_series.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace pmu {

void HistorySeries::adopt(const CollectorPlan& plan, std::vector<const Tally*> tallies,
                          Ledger& served) {
  Layout layout;
  std::vector<std::size_t> positions;
  std::size_t position = 0;
  for (const Family& family : *plan.layout) {
    const std::size_t first = std::exchange(position, position + family.series.size());
    if (!plan.history || family.type == MetricType::kHistogram || family.series.empty()) continue;
    if (!plan.history->has_every_series && !plan.series[first].in_history) continue;
    layout.push_back(family);
    for (std::size_t i = first; i < position; ++i) positions.push_back(i);
  }
  layout_ = std::make_shared<const Layout>(std::move(layout));
  tallies_ = std::move(tallies);
  follows_another_plan_ = !entries_.empty();
  entries_.clear();

  const std::vector<Account*> accounts = ledger_.open_accounts(*layout_);
  std::set<std::size_t> sources;
  for (const Family& family : *layout_) {
    for (const Labels& labels : family.series) {
      Account& account = *accounts[entries_.size()];
      const std::size_t own = positions[entries_.size()];
      const bool is_total = family.type == MetricType::kCounter;
      if (is_total)
        account.values[0] = std::max(account.values[0], served.find(family, labels)->values[0]);
      entries_.push_back(
          {{plan.series[own], family, account, tallies_}, &account, own, is_total, false});
      for (const InputPlan& input : plan.series[own].inputs) {
        for (const Operand& operand : input.operands) sources.insert(operand.source);
      }
    }
  }
  sources_.assign(sources.begin(), sources.end());
}

/// A sample bears its deadline's time, and its counters were read a little later. The growth is
/// brought to the interval's length, or a reader that was held up would draw a spike and a dip.
double HistorySeries::advance(Entry& entry, const Round& round, double interval) {
  const double covered = entry.series.elapsed(round).value_or(interval) / interval;
  double& value = entry.account->values[0];
  const double before = value;
  entry.series.update(round);
  if (entry.series.is_withheld()) return std::nan("");
  if (!entry.is_total || !entry.was_present) return value;
  if (covered < 0.5 || covered > 1.5) return std::nan("");
  if (std::abs(covered - 1) > 0.01) value = before + (value - before) / covered;
  return value;
}

Snapshot HistorySeries::sample(Duration deadline, Duration interval,
                               std::span<const Series> served) {
  const Round round{
      .tallies = tallies_, .shortest_window = to_seconds(interval) / 2, .scratch = scratch_};
  const bool is_the_next = std::exchange(sampled_at_, deadline) + interval == deadline;
  // What was counted under the old plan since the last sample belongs to no interval.
  const bool is_a_gap = std::exchange(follows_another_plan_, false);
  Snapshot snapshot{.layout = layout_, .read_at = deadline};
  snapshot.values.reserve(entries_.size());
  for (Entry& entry : entries_) {
    entry.was_present &= is_the_next;
    const double value = advance(entry, round, to_seconds(interval));
    entry.was_present = !std::isnan(value) && !is_a_gap && !served[entry.position].is_refuted();
    snapshot.values.push_back(entry.was_present ? value : std::nan(""));
  }
  return snapshot;
}

}  // namespace pmu
