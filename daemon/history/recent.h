#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "daemon/history/history_config.h"
#include "daemon/history/open_block.h"

namespace pmu {

using Blocks = std::vector<std::shared_ptr<const Block>>;

/// The last hour of samples, in memory. Any thread may use it.
class Recent {
 public:
  void set_limits(const HistoryConfig& config);

  /// `sample` has its collector, times and interval.
  void add(const BlockHead& sample, const Snapshot& snapshot);

  /// Closes every open block, and gives those that are not yet saved, the oldest first.
  Blocks unsaved();
  void mark_saved(const Blocks& blocks);

  /// All that it has of that time, in the order in which it was taken.
  Blocks between(Milliseconds from, Milliseconds to) const;
  /// The families that are being sampled.
  std::set<std::string> families() const;

 private:
  struct Latest {
    std::unique_ptr<OpenBlock> block;
    bool is_closed = false;  // It then only gives the next block its row 0.
  };

  void close(Latest& latest);

  mutable std::mutex mutex_;
  Duration keep_ = std::chrono::hours{1};
  std::uint64_t max_bytes_ = HistoryConfig{}.max_bytes;
  std::map<std::string, Latest> latest_;  // By collector.
  std::deque<std::shared_ptr<const Block>> closed_;
  std::size_t saved_ = 0;  // So many of the closed ones, from the front.
  std::uint64_t bytes_ = 0;
};

}  // namespace pmu
