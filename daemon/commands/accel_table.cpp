#include "daemon/commands/accel_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/base/text.h"

namespace pmu {
namespace {

using Cells = std::vector<std::string>;

/// What pcm-accel shows for a socket or a node that it does not know.
constexpr int kUnknownPlace = 255;

/// pcm-accel truncates. The slack keeps a steady 25 from becoming 24 by a rounding error.
double truncated(double value) { return std::floor(value * (1 + 1e-12)); }

/// Four digits at most, then a power of 1000.
std::string short_number(double value) {
  if (std::isnan(value)) return "   -  ";
  constexpr std::string_view kUnits = " KMGT";
  std::size_t unit = 0;
  for (value = truncated(value); value > 9999 && unit + 1 < kUnits.size(); ++unit) {
    value = std::floor(value / 1000);
  }
  return fmt::format("{:4.0f} {}", value, kUnits[unit]);
}

std::string csv_number(double value, bool human_readable) {
  if (std::isnan(value)) return "";
  return human_readable ? short_number(value) : fmt::format("{:.0f}", truncated(value));
}

int place_of(const AccelRow& row, const AccelOptions& options) {
  return (options.numa ? row.node : row.socket).value_or(kUnknownPlace);
}

std::string as_csv(Cells header, const AccelTable& table, const AccelOptions& options) {
  for (const auto& title : table.titles) header.push_back(csv_field(title, options.delimiter));
  std::string text = join(header, options.delimiter) + "\n";
  for (const AccelRow& row : table.rows) {
    Cells cells{row.name, std::to_string(place_of(row, options))};
    for (const double value : row.values)
      cells.push_back(csv_number(value, options.human_readable));
    text += join(cells, options.delimiter) + "\n";
  }
  return text;
}

std::string line_of(const Cells& cells, const std::vector<std::size_t>& widths) {
  std::string text = "|";
  for (std::size_t i = 0; i < cells.size(); ++i)
    text += fmt::format("{:<{}}|", cells[i], widths[i]);
  return text + "\n";
}

std::string rule(char between, const std::vector<std::size_t>& widths) {
  std::string text{between};
  for (const std::size_t width : widths) text += std::string(width, '_') + between;
  return text + "\n";
}

std::string as_table(Cells header, const AccelTable& table, const AccelOptions& options) {
  header.insert(header.end(), table.titles.begin(), table.titles.end());
  std::vector<std::size_t> widths;
  for (const auto& title : header) {
    const std::size_t letters =
        std::ranges::count_if(title, [](char byte) { return (byte & 0xc0) != 0x80; });
    widths.push_back(std::max(letters, short_number(0).size()));
  }
  std::string text = rule(' ', widths) + line_of(header, widths) + rule('|', widths);
  for (const AccelRow& row : table.rows) {
    Cells cells{" " + row.name, short_number(place_of(row, options))};
    for (const double value : row.values) cells.push_back(short_number(value));
    text += line_of(cells, widths);
  }
  return text + rule('|', widths) + rule(' ', widths);
}

}  // namespace

std::string format_accel_table(const AccelTable& table, const AccelOptions& options) {
  const Cells header{"Accelerator", options.numa ? "NUMA Node" : "Socket"};
  return options.csv ? as_csv(header, table, options) : as_table(header, table, options);
}

}  // namespace pmu
