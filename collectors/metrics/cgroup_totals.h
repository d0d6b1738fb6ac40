#pragma once

#include <optional>
#include <vector>

#include "collectors/model/plan.h"
#include "collectors/model/reading.h"

namespace pmu {

/// One reading of all the cgroups.
struct CgroupRound {
  double seconds = 0;  ///< That were measured since the last one.
  bool multiplexed = false;
  double gauge_seconds =
      0;  ///< Since the gauges were last worked out; 0 if it is too early to again.
};

/// Turns what is booked to one cgroup into the values of its series.
class CgroupTotals {
 public:
  explicit CgroupTotals(const CgroupTablePlan& plan);

  void add(const CgroupUsage& usage);
  /// Scales what was added, and applies the formulas to it.
  void settle(const CgroupTablePlan& plan, const CgroupRound& round);

  /// Starts on a new plan. Each series goes on from the old one at that position, if there is one.
  void change_plan(const CgroupTablePlan& plan,
                   const std::vector<std::optional<std::size_t>>& origins);

  double value(std::size_t series) const { return series_[series].shown; }
  /// Lifts a counter's total to at least that value, and gives the total.
  double raise(std::size_t series, double value) {
    Total& total = series_[series];
    if (value > total.shown) total = {value, value};
    return total.shown;
  }
  /// Its CPU seconds, of which the older count for less.
  double activity() const { return activity_; }

 private:
  struct Counter {
    double booked = 0;    // In this round.
    double on_cpu = 0;    // Nanoseconds of this round, on the CPUs that have this counter.
    double owed = 0;      // Nanoseconds in which it ran without the counter, yet to be estimated.
    double estimate = 0;  // Of this round.
    double for_gauges = 0;
  };
  struct Total {
    double sum = 0;    // A difference of counts can make it dip.
    double shown = 0;  // A counter's never falls.
  };

  void estimate(const CgroupTablePlan& plan, bool multiplexed);
  double evaluate(const SeriesPlan& series, double Counter::* amount, double seconds) const;

  std::vector<Counter> counters_;
  std::vector<Total> series_;
  double activity_ = 0;
};

}  // namespace pmu
