#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "collectors/base/result.h"
#include "daemon/history/block.h"

namespace pmu {

enum class HistoryFormat { kJson, kCsv, kOpenMetrics, kColumns };

/// The names and values of a URL's query, decoded.
using QueryParameters = std::vector<std::pair<std::string, std::string>>;

struct Query {
  Milliseconds from{};  ///< Both ends are included.
  Milliseconds to{};
  std::optional<Milliseconds> step;
  std::set<std::string> families;  ///< All, if there is none.
  std::set<std::string> by;        ///< If there are any, series are added up by these labels.
  HistoryFormat format = HistoryFormat::kJson;
};

/// Unix seconds, or RFC 3339.
std::optional<Milliseconds> parse_time(std::string_view text);

/// Reads the parameters of /history.
Result<Query> parse_query(const QueryParameters& parameters, Milliseconds now);

Milliseconds time_of_day();

}  // namespace pmu
