#pragma once

#include <boost/asio/io_context.hpp>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/schedule/replanner.h"
#include "daemon/schedule/scheduler.h"
#include "tests/rig/fake_host.h"

namespace pmu::test {

/// The series of one scrape. A histogram has its first value.
class Page {
 public:
  explicit Page(const Snapshots& snapshots);

  /// Of the series that have these labels, among others; nothing if there is none.
  std::optional<double> sum(const std::string& name, const Labels& labels = {}) const;
  std::string reason(const std::string& collector) const;

  std::map<std::pair<std::string, Labels>, double> series;
  std::size_t lines = 0;  ///< The samples that Prometheus would store.
};

/// The real scheduler and replanner, with their threads, above a fake host. It starts at once, and
/// has the log to itself while it lives.
class FakeDaemon {
 public:
  static constexpr Duration kPatience = std::chrono::seconds{60};

  explicit FakeDaemon(FakeMachine machine, const Settings& settings = {},
                      const std::function<void(FakeHost&)>& prepare = {});
  ~FakeDaemon();

  FakeHost& host();
  Scheduler& scheduler() { return *scheduler_; }
  Replanner& replanner() { return *replanner_; }
  boost::asio::io_context& io() { return *io_; }

  /// Pages for scrapers that all ask at one moment.
  std::vector<Page> scrape_together(std::size_t scrapers, Duration allowed = kPatience);
  /// Lets a second pass on the host's clock, and scrapes.
  Page tick(Duration allowed = kPatience);
  /// Runs the daemon's own thread until then. Throws when patience runs out.
  void run_until(const std::function<bool()>& done);
  /// Reloads, and gives whether that went well.
  bool reload(const Result<Settings>& settings);
  /// Stops as on SIGTERM.
  void stop();

  std::vector<std::string> logged(const std::string& words) const;

 private:
  struct Below;
  class Log;

  std::unique_ptr<Log> log_;
  std::shared_ptr<Below> below_;
  std::unique_ptr<boost::asio::io_context> io_ = std::make_unique<boost::asio::io_context>();
  std::optional<bool> reloaded_well_;
  std::optional<Replanner> replanner_;
  std::optional<Scheduler> scheduler_;
};

}  // namespace pmu::test
