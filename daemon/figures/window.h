#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "collectors/base/time.h"
#include "daemon/exposition/snapshots.h"

namespace pmu {

/// The scrapes of the last few seconds. What was not measured is NaN, so whatever is computed from
/// it is NaN too, and never a plausible number.
class RateWindow {
 public:
  struct Series {
    const Labels* labels;
    double value;
    double rate;   ///< By the times of its own readings, since its latest gap.
    bool is_gone;  ///< It was on an earlier page, and is not even planned now.
  };

  explicit RateWindow(Duration length = std::chrono::seconds{10}) : length_(length) {}

  /// `now` is on the clock of the snapshots' readings.
  void add(const Snapshots& page, Duration now);
  /// From the first scrape in it to the last.
  double seconds() const { return times_.empty() ? 0 : to_seconds(times_.back() - times_.front()); }

  /// The series of a family that have these labels, among others. They last until the next add().
  std::vector<Series> select(const std::string& family, const Labels& wanted = {}) const;

 private:
  struct Track {
    std::deque<std::pair<Duration, double>> readings;
    Duration seen_at{};
  };

  void note(Track& track, Duration read_at, double value, bool is_total) const;

  Duration length_;
  std::deque<Duration> times_;
  std::map<std::string, std::map<Labels, Track>> families_;
};

}  // namespace pmu
