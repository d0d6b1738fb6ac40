#pragma once

#include <set>
#include <string>
#include <vector>

#include "daemon/commands/stat_format.h"
#include "daemon/commands/stat_styles.h"

namespace pmu {

/// stat's output for people: a line for each name, and a column for each socket or CPU.
class StatTable {
 public:
  explicit StatTable(RowStyles styles) : styles_(std::move(styles)) {}

  /// One interval. With a `width` of 0, lines may be of any length.
  std::string format(const std::string& heading, const std::vector<StatRow>& rows, int width);

 private:
  RowStyles styles_;
  std::set<std::pair<std::string, Labels>> valued_;  // The series that have had a value.
};

}  // namespace pmu
