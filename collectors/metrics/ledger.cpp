#include "collectors/metrics/ledger.h"

#include <algorithm>
#include <limits>

namespace pmu {
namespace {

std::string key_of(const Family& family, const Labels& labels) {
  std::string key = family.name;
  for (const auto& [name, value] : labels)
    key.append(1, '\0').append(name).append(1, '\0').append(value);
  return key;
}

}  // namespace

std::vector<Account*> Ledger::open_accounts(const Layout& layout) {
  ++layouts_;
  std::vector<Account*> opened;
  for (const auto& family : layout) {
    for (const auto& labels : family.series) {
      Account& account = accounts_[key_of(family, labels)];
      // A gauge is carried across only from the plan just before, while it is still recent.
      const bool is_gauge = family.type == MetricType::kGauge;
      if (account.values.size() != family.values_per_series() ||
          (is_gauge && account.last_layout + 1 < layouts_)) {
        account.values.assign(family.values_per_series(),
                              is_gauge ? std::numeric_limits<double>::quiet_NaN() : 0);
      }
      account.last_layout = layouts_;
      opened.push_back(&account);
    }
  }
  forget_the_oldest();
  return opened;
}

Account* Ledger::find(const Family& family, const Labels& labels) {
  const auto found = accounts_.find(key_of(family, labels));
  return found == accounts_.end() ? nullptr : &found->second;
}

void Ledger::forget_the_oldest() {
  std::vector<decltype(accounts_)::iterator> unused;
  for (auto account = accounts_.begin(); account != accounts_.end(); ++account) {
    if (account->second.last_layout != layouts_) unused.push_back(account);
  }
  std::ranges::stable_sort(unused, std::greater{},
                           [](auto account) { return account->second.last_layout; });
  for (std::size_t i = kRememberedLimit; i < unused.size(); ++i) accounts_.erase(unused[i]);
}

}  // namespace pmu
