#pragma once

#include <memory>
#include <span>
#include <vector>

#include "collectors/metrics/ledger.h"
#include "collectors/metrics/series.h"
#include "collectors/model/plan.h"
#include "collectors/model/snapshot.h"

namespace pmu {

/// The totals and gauges that the history takes of one collector. They are worked out from the
/// same tallies as those on /metrics, but apart from them, so neither shortens the other's windows.
class HistorySeries {
 public:
  /// The plan and the tallies must outlive the next call. No total starts below that in `served`.
  void adopt(const CollectorPlan& plan, std::vector<const Tally*> tallies, Ledger& served);

  /// The operands' sources, each once.
  const std::vector<std::size_t>& sources() const { return sources_; }
  bool empty() const { return entries_.empty(); }

  /// What the sources have counted by `deadline`. A series that was not measured for most of the
  /// interval is absent. `served` are the series on /metrics, which know of a refuted peak.
  Snapshot sample(Duration deadline, Duration interval, std::span<const Series> served);

 private:
  struct Entry {
    Series series;
    Account* account;
    std::size_t position;  // In the plan.
    bool is_total;
    bool was_present;
  };

  static double advance(Entry& entry, const Round& round, double interval);

  Ledger ledger_;
  std::shared_ptr<const Layout> layout_;
  std::vector<Entry> entries_;
  std::vector<const Tally*> tallies_;
  std::vector<std::size_t> sources_;
  std::vector<double> scratch_;
  Duration sampled_at_{};
  bool follows_another_plan_ = false;
};

}  // namespace pmu
