#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "collectors/survey/survey.h"
#include "daemon/exposition/process_metrics.h"
#include "daemon/history/history.h"
#include "daemon/http/metrics_provider.h"
#include "daemon/schedule/reader_thread.h"
#include "daemon/schedule/runner.h"
#include "daemon/schedule/status_series.h"

namespace pmu {

/// Keeps a runner for each collector, and gathers their reports into pages. Use it on the thread of
/// its io_context, which must outlive it.
class Scheduler final : public MetricsProvider {
 public:
  /// `machine_changed` is called, on any thread, when a source dies as if by hotplug.
  Scheduler(boost::asio::io_context& io, Hardware hardware, bool replays,
            std::function<void()> machine_changed);
  ~Scheduler() override;

  /// Changes to a new plan. Sources that did not change stay open, and totals carry across.
  void reconcile(PlannedMachine planned_machine);
  void set_reloaded_well(bool well);
  void set_yielded(bool yielded);
  /// False if a collector has been at one job for longer than `limit`, and no other one is up.
  bool works(Duration limit) const;
  /// Whether every collector has given up its programmable counters.
  bool has_released() const;

  void when_planned(const std::function<void()>& go) override;
  void scrape(std::vector<std::string> collectors, Duration allowed, ScrapeDone done) override;
  bool ready() const override;
  std::vector<CollectorState> states() const override;
  /// It is off until it is configured. Collectors follow a change at the next reconcile().
  std::shared_ptr<History> history() const override { return history_; }

 private:
  struct Entry;
  class Scrape;

  void adopt(Entry& entry, CollectorPlan plan);
  void retire(Entry& entry);
  void call_energy_round_if_due();

  boost::asio::io_context& io_;
  Hardware hardware_;
  ReaderThread reader_{io_};
  std::shared_ptr<History> history_ = std::make_shared<History>();
  ExporterState exporter_;
  bool yielded_ = false;
  Duration energy_round_at_{};  // When the latest began, on the host's clock.
  std::function<void()> machine_changed_;
  std::vector<std::shared_ptr<Entry>> entries_;
  std::deque<std::pair<std::string, Runner::Retired>> retired_;  // Removed sets, the oldest first.
  std::vector<std::function<void()>> awaiting_a_plan_;
  std::vector<std::string> warnings_;
  std::shared_ptr<const Snapshot> machine_;
  ProcessMetrics process_;
};

}  // namespace pmu
