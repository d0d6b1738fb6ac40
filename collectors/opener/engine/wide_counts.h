#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/reading.h"

namespace pmu::direct {

/// Extends narrow hardware counters to 64 bits, and keeps the time in which they counted.
class WideCounts {
 public:
  /// One width in bits for each counter. No counter rises by more than `max_rate` a second.
  WideCounts(std::vector<int> widths, double max_rate);

  /// Adds the interval since the last sample, if there was one. An interval that cannot be true is
  /// left out, and reported. Either way the next starts here.
  Result<void> sample(const std::vector<std::uint64_t>& raw, Duration time);
  /// Says that nothing has been counted since the last sample, and until the next.
  void pause(Duration time);

  const Reading& reading() const { return reading_; }
  /// The longest that samples should be apart.
  Duration sample_every() const { return wraps_in_ / 3; }

 private:
  Duration advance(Duration time);

  std::vector<int> widths_;
  double max_rate_;
  Duration wraps_in_;
  Reading reading_;
  std::optional<Duration> clock_;
  std::vector<std::uint64_t> last_;  // Empty while paused.
};

}  // namespace pmu::direct
