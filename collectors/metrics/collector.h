#pragma once

#include <memory>
#include <vector>

#include "collectors/host/host.h"
#include "collectors/metrics/cgroup_table.h"
#include "collectors/metrics/feed.h"
#include "collectors/metrics/history_series.h"
#include "collectors/metrics/ledger.h"
#include "collectors/metrics/route.h"
#include "collectors/metrics/series.h"
#include "collectors/model/health.h"
#include "collectors/model/plan.h"
#include "collectors/model/snapshot.h"

namespace pmu {

/// A named set of sources, with the totals that they feed. One thread uses it at a time.
class Collector {
 public:
  Collector(Host& host, SourceOpener& opener);

  /// Changes to a new plan and opens its sources. Those that did not change stay open, and totals
  /// carry across. The plan that it has already changes nothing.
  void adopt(CollectorPlan plan);

  /// Reads every source now. A histogram takes a sample only `on_timer`.
  void read(bool on_timer = false);
  /// Reads the sources that can wrap. The series take it in at the next read().
  void catch_up();
  /// Reads, unless the latest reading is young enough to serve again.
  void refresh();
  /// Does what next_due() was for.
  void on_timer();
  /// When on_timer() is next needed, on the host's clock, if it ever is.
  std::optional<Duration> next_due() const;

  /// When sample_for_history() is next needed, if the plan has a history and anything for it.
  std::optional<Duration> next_sample() const { return history_at_; }
  /// Between samples. It is whole seconds if they have energy.
  Duration sample_interval() const;
  /// Reads only what the history needs. There is no sample if the turn was only for energy.
  std::optional<Snapshot> sample_for_history();

  /// Gives the programmable counters up for another tool, or takes them back.
  void set_yielded(bool yielded);

  /// Whether some telemetry is on, and its first sample is yet to come.
  bool awaits_a_sample() const;

  /// When the latest reading began, on the host's clock.
  Duration read_at() const { return read_at_.value_or(Duration::zero()); }
  const CollectorPlan& plan() const { return plan_; }
  const Health& health() const { return health_; }
  /// The series as of the latest reading.
  std::shared_ptr<const Snapshot> snapshot();
  /// Whether, since this was last called, a source died in a way that suggests hotplug.
  bool take_machine_changed() { return std::exchange(machine_changed_, false); }

 private:
  struct Slot {
    std::unique_ptr<Feed> feed;
    bool programmable = false;
    bool is_telemetry = false;
    std::optional<std::size_t> box;  // Among the plan's boxes; nothing for a probe.

    bool is_silent() const;
  };

  std::vector<Slot> take_or_make_slots(const CollectorPlan& plan);
  std::optional<Duration> next_reading() const;
  void adopt_history();
  Duration history_period() const;
  void open_sources();
  void update_series(bool takes_sample);
  std::optional<Error> why_series_are_withheld() const;
  void list_what_never_counted();
  void assess();
  void add_coverage();

  Host& host_;
  SourceOpener& opener_;
  CollectorPlan plan_;
  std::vector<Slot> slots_;  // The probes, then the sources.
  std::vector<const Tally*> tallies_;
  Route scrape_route_;
  Route timer_route_;
  Ledger ledger_;
  std::vector<Series> series_;
  std::optional<CgroupTable> cgroups_;  // Kept for its totals, also while the plan has none.
  HistorySeries history_;
  Route history_route_;
  std::optional<Duration> history_at_;
  std::vector<double> scratch_;
  std::vector<bool> box_failed_;
  Health health_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::optional<Duration> read_at_;
  Duration sample_at_{};
  bool yielded_ = false;
  bool machine_changed_ = false;
};

}  // namespace pmu
