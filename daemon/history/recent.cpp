#include "daemon/history/recent.h"

#include <algorithm>
#include <utility>

namespace pmu {
namespace {

constexpr Duration kLongestInMemory = std::chrono::hours{1};
// A little more than the time between writes, which close the blocks where there is a disk.
constexpr Duration kLongestBlock = std::chrono::seconds{65};

}  // namespace

void Recent::set_limits(const HistoryConfig& config) {
  const std::scoped_lock lock{mutex_};
  keep_ = std::min(config.keep, kLongestInMemory);
  max_bytes_ = config.max_bytes;
}

void Recent::add(const BlockHead& sample, const Snapshot& snapshot) {
  const std::scoped_lock lock{mutex_};
  // A collector that has stopped would keep its block open, and out of order, for ever.
  for (auto& [collector, each] : latest_) {
    if (sample.started - each.block->head().started >= kLongestBlock) close(each);
  }
  Latest& latest = latest_[sample.collector];
  if (!latest.block || latest.is_closed || !latest.block->has_a_row_for(sample)) {
    if (latest.block) close(latest);
    latest = {std::make_unique<OpenBlock>(sample, latest.block.get())};
  }
  latest.block->add(sample, snapshot);

  while (!closed_.empty() &&
         (bytes_ > max_bytes_ || sample.started - closed_.front()->head.ended() > keep_)) {
    bytes_ -= closed_.front()->bytes();
    closed_.pop_front();
    saved_ -= saved_ > 0 ? 1 : 0;
  }
}

void Recent::close(Latest& latest) {
  if (std::exchange(latest.is_closed, true)) return;
  bytes_ += closed_.emplace_back(std::make_shared<const Block>(latest.block->pack()))->bytes();
}

Blocks Recent::unsaved() {
  const std::scoped_lock lock{mutex_};
  for (auto& [collector, latest] : latest_) close(latest);
  return {closed_.begin() + static_cast<std::ptrdiff_t>(saved_), closed_.end()};
}

void Recent::mark_saved(const Blocks& blocks) {
  const std::scoped_lock lock{mutex_};
  if (blocks.empty()) return;
  const auto last = std::ranges::find(closed_, blocks.back());
  if (last != closed_.end()) saved_ = last - closed_.begin() + 1;
}

Blocks Recent::between(Milliseconds from, Milliseconds to) const {
  const auto is_wanted = [&](const BlockHead& head) {
    return head.last() >= from && head.first <= to;
  };
  Blocks blocks;
  std::vector<OpenBlock> open;
  {
    const std::scoped_lock lock{mutex_};
    for (const auto& block : closed_) {
      if (is_wanted(block->head)) blocks.push_back(block);
    }
    for (const auto& [collector, latest] : latest_) {
      if (!latest.is_closed && is_wanted(latest.block->head())) open.push_back(*latest.block);
    }
  }
  for (const OpenBlock& block : open) blocks.push_back(std::make_shared<const Block>(block.pack()));
  return blocks;
}

std::set<std::string> Recent::families() const {
  const std::scoped_lock lock{mutex_};
  std::set<std::string> names;
  for (const auto& [collector, latest] : latest_) {
    for (const SeriesName& name : latest.block->names()) names.insert(name.family);
  }
  return names;
}

}  // namespace pmu
