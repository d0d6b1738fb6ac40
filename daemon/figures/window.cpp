#include "daemon/figures/window.h"

#include <algorithm>
#include <cmath>

namespace pmu {

void RateWindow::note(Track& track, Duration read_at, double value, bool is_total) const {
  auto& readings = track.readings;
  if (!readings.empty() && (!is_total || !(value >= readings.back().second))) readings.clear();
  if (std::isnan(value) || (!readings.empty() && readings.back().first >= read_at)) return;
  readings.emplace_back(read_at, value);
  while (readings.size() > 2 && read_at - readings[1].first >= length_) readings.pop_front();
}

void RateWindow::add(const Snapshots& page, Duration now) {
  // A device that has gone is remembered for this long, so that its place does not just vanish.
  constexpr Duration kRemembered = std::chrono::minutes{1};
  constexpr Duration kLongestPause = std::chrono::seconds{10};
  if (!times_.empty() && now - times_.back() > length_ + kLongestPause) {
    times_.clear();
    families_.clear();
  }
  times_.push_back(now);
  while (times_.size() > 2 && now - times_[1] >= length_) times_.pop_front();

  for (const auto& snapshot : page) {
    const Duration read_at = snapshot->read_at == Duration::zero() ? now : snapshot->read_at;
    snapshot->for_each_series([&](const Family& family, const Labels& labels, double value) {
      Track& track = families_[family.name][labels];
      track.seen_at = now;
      note(track, read_at, value, family.type == MetricType::kCounter);
    });
  }
  for (auto& [family, tracks] : families_) {
    std::erase_if(tracks,
                  [&](const auto& entry) { return now - entry.second.seen_at > kRemembered; });
    for (auto& [labels, track] : tracks) {
      if (track.seen_at != now) track.readings.clear();
    }
  }
}

std::vector<RateWindow::Series> RateWindow::select(const std::string& family,
                                                   const Labels& wanted) const {
  std::vector<Series> found;
  const auto tracks = families_.find(family);
  if (tracks == families_.end()) return found;
  for (const auto& [labels, track] : tracks->second) {
    if (!std::ranges::includes(labels, wanted)) continue;
    Series& series = found.emplace_back(
        Series{&labels, std::nan(""), std::nan(""), track.seen_at != times_.back()});
    if (track.readings.empty()) continue;
    const auto& [then, first] = track.readings.front();
    const auto& [now, last] = track.readings.back();
    series.value = last;
    if (now > then) series.rate = (last - first) / to_seconds(now - then);
  }
  return found;
}

}  // namespace pmu
