#pragma once

#include <span>
#include <vector>

#include "collectors/metrics/tally.h"
#include "collectors/model/plan.h"

namespace pmu {

/// One reading of a collector's sources.
struct Round {
  std::span<const Tally* const> tallies;  ///< By Operand::source.
  bool takes_sample = false;              ///< Of the histograms.
  double shortest_window = 0;  ///< In seconds; a gauge or a sample waits for at least this much.
  std::vector<double>& scratch;
};

/// Applies one series' formula to what its counters added since it last did.
class Series {
 public:
  Series(const SeriesPlan& plan, const Family& family, std::span<double> account,
         std::span<const Tally* const> tallies);

  void update(const Round& round);
  /// Before it is dropped: a sum that is withheld takes in what its working counters have counted.
  void settle(const Round& round);
  /// Appends its values, or NaN for each if it is withheld.
  void write(std::vector<double>& values) const;

 private:
  /// Where a counter stood at the last update.
  struct Mark {
    double total;
    double seconds;
  };

  bool is_sum() const;
  /// The mean time that its counters have covered since their marks; nothing if it has none.
  std::optional<double> elapsed(const Round& round) const;
  double evaluate(const Round& round, double seconds);
  void observe(double value);

  const SeriesPlan* plan_;
  const Family* family_;
  std::span<double> account_;
  std::vector<Mark> marks_;
  bool withheld_ = true;
};

}  // namespace pmu
