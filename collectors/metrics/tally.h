#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/reading.h"
#include "collectors/model/source_spec.h"

namespace pmu {

struct Window {
  Duration enabled{};
  Duration running{};
};

/// Turns one source's readings into estimated totals, an interval at a time. Scaling lifetime
/// counts instead could make a total fall, and Prometheus would take that for a restart.
class Tally {
 public:
  explicit Tally(const SourceSpec& spec);

  /// An error means that the interval since the last reading added nothing.
  Result<void> add(const Reading& reading);
  /// The source is new, and counts from zero.
  void restart();
  /// The same for a source that takes over from one that was read a moment ago.
  void rebase();

  /// Becomes what `later` would be after so many more seconds, except that no total falls. It goes
  /// by the lower of the two intervals' rates, so that a burst is not counted again.
  void project(const Tally& earliest, const Tally& earlier, const Tally& later, double seconds);

  /// The latest interval was not read.
  void miss();

  /// Whether the latest interval measured the counter.
  bool measured(std::size_t counter) const { return measured_[counter]; }
  bool measured_any() const;
  /// For a counter that is a level, its latest value.
  double total(std::size_t counter) const { return totals_[counter]; }
  /// The time that the totals cover.
  double seconds() const { return seconds_; }
  /// The latest interval.
  Window window() const { return window_; }

 private:
  Result<void> judge(const Reading& reading, Window window) const;

  std::string name_;
  double max_rate_;
  std::optional<Duration> wraps_in_;
  bool multiplexed_;
  Duration longest_wait_;
  std::vector<bool> levels_;
  Reading baseline_;
  Window seen_;
  Window window_;
  std::vector<double> totals_;
  std::vector<bool> measured_;
  double seconds_ = 0;
};

}  // namespace pmu
