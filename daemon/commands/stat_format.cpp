#include "daemon/commands/stat_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr std::size_t kTitleWidthLimit = 100;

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

std::string table_number(double value) {
  if (std::isnan(value)) return "-";
  if (std::abs(value) < 1e5 && value != std::round(value)) return fmt::format("{:.6g}", value);
  return fmt::format("{}", fmt::group_digits(std::llround(std::clamp(value, -9e18, 9e18))));
}

/// Whether the node tells apart any rows that the socket does not.
bool has_several_nodes_in_a_socket(const std::vector<StatRow>& rows) {
  std::map<std::string, std::set<std::string>> nodes;
  for (const auto& row : rows) {
    if (!row.labels.contains("socket") || !row.labels.contains("numa_node")) continue;
    nodes[row.labels.at("socket")].insert(row.labels.at("numa_node"));
  }
  return std::ranges::any_of(nodes, [](const auto& socket) { return socket.second.size() > 1; });
}

/// A line for each name and place in a socket, and a column for each socket.
std::string table(double seconds, const std::vector<StatRow>& rows) {
  const bool shows_nodes = has_several_nodes_in_a_socket(rows);
  std::vector<std::string> titles;
  std::map<std::string, std::map<int, double>> cells;
  std::set<int> sockets;
  std::size_t width = 20;
  for (const auto& row : rows) {
    Labels labels = row.labels;
    const int socket = parse_int(labels["socket"]).value_or(-1);
    labels.erase("socket");
    if (!shows_nodes) labels.erase("numa_node");
    const std::string title =
        printable(fmt::format("{}{}{}{}", row.name, row.unit.empty() ? "" : " [" + row.unit + "]",
                              labels.empty() ? "" : "  ", spaced(labels)));
    if (!cells.contains(title)) titles.push_back(title);
    cells[title][socket] = row.value;
    sockets.insert(socket);
    width = std::max(width, std::min(title.size(), kTitleWidthLimit));
  }

  std::string text = fmt::format("{:<{}}", fmt::format("At {:.3f} s", seconds), width);
  for (const int socket : sockets) {
    text += fmt::format(" {:>18}", socket < 0 ? "machine" : fmt::format("socket {}", socket));
  }
  for (const auto& title : titles) {
    text += fmt::format("\n{:<{}}", title, width);
    for (const int socket : sockets) {
      const auto cell = cells[title].find(socket);
      text += fmt::format(" {:>18}", cell == cells[title].end() ? "" : table_number(cell->second));
    }
  }
  return text + "\n\n";
}

}  // namespace

std::string stat_header(const std::string& format) {
  return format == "csv" ? "time,name,labels,value,unit\n" : "";
}

std::string format_interval(const std::string& format, double seconds,
                            const std::vector<StatRow>& rows) {
  if (format == "table") return table(seconds, rows);
  std::string text;
  for (const auto& row : rows) {
    if (std::isnan(row.value)) continue;
    text += format == "csv" ? csv_line(seconds, row) : json_line(seconds, row);
  }
  return text;
}

}  // namespace pmu
