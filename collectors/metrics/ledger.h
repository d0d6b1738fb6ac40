#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "collectors/model/snapshot.h"

namespace pmu {

/// What is kept of one series.
struct Account {
  std::vector<double> values;
  double deficit = 0;          ///< By how much a total is ahead, since it may not fall.
  double deficit_seconds = 0;  ///< For how long it has been.
  double refuted = 0;          ///< A value of a ceiling that has been seen to be too low.
  std::uint64_t last_layout = 0;
};

/// The values of series, keyed by family and labels. It outlives plans and descriptors, so a total
/// resumes when its series returns.
class Ledger {
 public:
  /// Series that left the plan are remembered up to this many, the most recent first.
  static constexpr std::size_t kRememberedLimit = 4096;

  /// The account of each series of a new layout, in order. They stay valid until the next call.
  std::vector<Account*> open_accounts(const Layout& layout);
  /// Null unless the series has, or lately had, an account.
  Account* find(const Family& family, const Labels& labels);

 private:
  void forget_the_oldest();

  std::map<std::string, Account> accounts_;
  std::uint64_t layouts_ = 0;
};

}  // namespace pmu
