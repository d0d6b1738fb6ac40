#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "collectors/base/result.h"
#include "daemon/history/history_config.h"
#include "daemon/history/recent.h"
#include "daemon/process/worker.h"

namespace pmu {

/// Whether the history is reaching the disk.
struct DiskStatus {
  Error fault{Reason::kOk};
  std::uint64_t bytes = 0;
  std::uint64_t set_aside = 0;  ///< Damaged stores, since the start.

  /// The `reason` of pmu_history_status_info.
  std::string_view reason() const;
};

inline constexpr std::array<std::string_view, 7> kDiskReasons = {
    "ok", "disk_full", "read_only", "slow", "newer_format", "in_use", "failed"};

/// Writes the recent blocks to the store once a minute, and reads the store for queries. A disk can
/// block for ever, so all of that is on a thread of its own.
class Archive {
 public:
  /// After this long at one job, the disk counts as slow.
  static constexpr Duration kPatience = std::chrono::seconds{3};

  Archive(HistoryConfig config, std::shared_ptr<Recent> recent);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  /// Saves what is left, unless the disk is slow.
  ~Archive();

  /// Takes new limits. The path must be the same.
  void set_limits(const HistoryConfig& config);
  /// Writes now, and not only at the next minute. It does not wait.
  void save();
  DiskStatus status() const;

  /// Hands over each stored block of that time, and says whether those were all. It blocks, but for
  /// no longer than kPatience at a time.
  bool for_each_block(Milliseconds from, Milliseconds to,
                      const std::function<void(const Block&)>& take) const;

 private:
  class State;

  Worker worker_;
  std::shared_ptr<State> state_;
};

}  // namespace pmu
