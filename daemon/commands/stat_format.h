#pragma once

#include <string>
#include <vector>

#include "collectors/model/labels.h"

namespace pmu {

/// One value of one interval.
struct StatRow {
  std::string name;
  std::string unit;
  Labels labels;
  double value = 0;  ///< NaN if it was not measured.
};

/// What comes before the first interval. `format` is table, csv or json.
std::string stat_header(const std::string& format);

/// One interval, which ended `seconds` after the start, as csv or json.
std::string format_interval(const std::string& format, double seconds,
                            const std::vector<StatRow>& rows);

}  // namespace pmu
