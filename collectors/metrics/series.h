#pragma once

#include <span>
#include <vector>

#include "collectors/metrics/ledger.h"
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
  Series(const SeriesPlan& plan, const Family& family, Account& account,
         std::span<const Tally* const> tallies);

  void update(const Round& round);
  /// Before it is dropped: a sum that is withheld takes in what its working counters have counted.
  void settle(const Round& round);
  /// Leaves it off the page until the next update.
  void withhold() { withheld_ = true; }

  bool is_withheld() const { return withheld_; }
  /// Whether it is withheld because its counters, which should always move, never have.
  bool has_never_counted() const { return never_counted_; }

  /// Whether a histogram's samples have stayed above 1, which no share can, since it was last
  /// asked.
  bool take_excess();

  /// Of a ceiling: notes that its present value is too low, or tells whether it was.
  void refute();
  bool is_refuted() const;

  /// The time that its counters have covered since its last update; nothing if it has none.
  std::optional<double> elapsed(const Round& round) const;

  /// Appends its values, or NaN for each if it is withheld.
  void write(std::vector<double>& values) const;

 private:
  /// Where a counter stood at the last update.
  struct Mark {
    double total;
    double seconds;
  };

  bool is_sum() const;
  double evaluate(const Round& round, double seconds);
  bool counters_stand_still(const Round& round) const;
  void add_to_total(double amount, double seconds);
  void observe(double value, double seconds);

  const SeriesPlan* plan_;
  const Family* family_;
  Account* account_;
  std::vector<Mark> marks_;
  bool withheld_ = true;
  bool never_counted_ = false;
  double seconds_in_excess_ = 0;
};

}  // namespace pmu
