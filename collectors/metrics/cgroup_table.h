#pragma once

#include <memory>
#include <optional>

#include "collectors/metrics/cgroup_roster.h"
#include "collectors/metrics/feed.h"
#include "collectors/metrics/ledger.h"
#include "collectors/model/snapshot.h"

namespace pmu {

/// The series of a collector that counts cgroups with BPF. They come and go with no new plan.
class CgroupTable {
 public:
  explicit CgroupTable(Host& host) : host_(host), roster_(host) {}

  /// Totals carry across, by family and labels.
  void adopt(const CgroupTablePlan& plan);
  /// Gives each total that the ledger has too the higher of the two values, so that none falls when
  /// a reload changes the method.
  void reconcile_with(Ledger& ledger);

  /// Notes the cgroups that have come, before they can go again. It says whether to read now.
  bool look(Feed& feed);
  /// When look() is next needed.
  Duration next_look() const { return next_look_; }
  /// Takes in the feed's latest reading. A gauge waits for at least `shortest_window` seconds.
  void update(Feed& feed, double shortest_window);

  std::optional<Error> shortfall() const { return roster_.shortfall(plan_.choice); }
  /// The series whose counters `tally` says were not measured are withheld.
  Snapshot snapshot(const Tally& tally);
  /// The same without a set's gauges.
  Snapshot totals(const Tally& tally);

 private:
  void lay_out();

  Host& host_;
  CgroupTablePlan plan_;
  CgroupRoster roster_;
  std::shared_ptr<const Layout> layout_;
  std::uint64_t cgroup_changes_ = 0;
  int searches_wanted_ = 0;
  Duration search_by_{};
  Duration next_look_{};
  double gauge_seconds_ = 0;
};

}  // namespace pmu
