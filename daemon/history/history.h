#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "collectors/model/plan.h"
#include "daemon/history/answer.h"
#include "daemon/history/archive.h"

namespace pmu {

/// The time of day less the monotonic clock. It changes only when the time of day is stepped.
Duration clock_offset();

/// Takes the collectors' samples, keeps them, and answers queries. Any thread may use it.
class History {
 public:
  explicit History(std::function<Duration()> offset = clock_offset);

  /// From one thread only. It waits for the disk only if the path changes.
  void configure(const HistoryConfig& config);
  /// Nothing while the history is off.
  std::optional<HistoryPlan> plan_for(const std::string& collector) const;
  bool is_on() const;

  /// The sample's time is on the monotonic clock.
  void add(const std::string& collector, Duration interval, const Snapshot& sample);

  /// It takes as long as the range is, so call it on a thread that can wait.
  Result<Answer> answer(const Query& query) const;

  /// Nothing without a path.
  std::optional<DiskStatus> disk_status() const;
  /// The pmu_history_* series.
  std::shared_ptr<const Snapshot> status_snapshot() const;
  /// Null without a path.
  std::shared_ptr<Archive> archive() const;

 private:
  const std::function<Duration()> measure_offset_;
  const Duration first_offset_;
  const std::shared_ptr<Recent> recent_ = std::make_shared<Recent>();

  mutable std::mutex mutex_;
  HistoryConfig config_{.enabled = false};
  Duration offset_;
  std::shared_ptr<Archive> archive_;
};

/// Answers from a folder's store, whether or not a daemon is writing to it.
Result<Answer> answer_from_store(const std::string& folder, const Query& query);

}  // namespace pmu
