#include "daemon/commands/stat_format.h"

#include <fmt/format.h>

#include <cmath>

#include "collectors/base/text.h"

namespace pmu {
namespace {

/// A count that is an estimate has a fraction, which says nothing.
double rounded(double value) { return std::abs(value) >= 1e6 ? std::round(value) : value; }

std::string json_line(double seconds, const StatRow& row) {
  return fmt::format(R"({{"time": {:.6f}, "name": {}, "labels": {}, "value": {}}})"
                     "\n",
                     seconds, json_string(row.name), json_object(row.labels), rounded(row.value));
}

std::string csv_line(double seconds, const StatRow& row) {
  return fmt::format("{:.6f},{},{},{},{}\n", seconds, csv_field(row.name),
                     csv_field(spaced(row.labels)), rounded(row.value), csv_field(row.unit));
}

}  // namespace

std::string stat_header(const std::string& format) {
  return format == "csv" ? "time,name,labels,value,unit\n" : "";
}

std::string format_interval(const std::string& format, double seconds,
                            const std::vector<StatRow>& rows) {
  std::string text;
  for (const auto& row : rows) {
    if (std::isnan(row.value)) continue;
    text += format == "csv" ? csv_line(seconds, row) : json_line(seconds, row);
  }
  return text;
}

}  // namespace pmu
