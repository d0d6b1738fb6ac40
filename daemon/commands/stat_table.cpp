#include "daemon/commands/stat_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "collectors/base/text.h"
#include "daemon/commands/stat_lines.h"
#include "daemon/figures/figure_text.h"
#include "daemon/top/line.h"

namespace pmu {
namespace {

constexpr int kLeastTitleWidth = 24;
constexpr int kMostTitleWidth = 100;
constexpr const char* kFlag = " <==";

std::string table_number(double value, const RowStyle& style) {
  if (std::isnan(value)) return "-";
  value *= style.factor;
  if (!style.base_unit.empty()) return format_figure(value, style.base_unit);
  if (!style.is_count && std::abs(value) < 1e5) {
    return std::abs(value) >= 1 ? fmt::format("{:.2f}", value) : fmt::format("{:.3g}", value);
  }
  return fmt::format("{}", fmt::group_digits(std::llround(std::clamp(value, -9e18, 9e18))));
}

/// The text of a table. The first line has the headings, and the first column the titles.
using Grid = std::vector<std::vector<std::string>>;

/// The sum, and by CPU also the least, the most and the mean. A cell that is missing spoils them
/// all.
std::vector<std::string> summary_of(const StatLine& line, bool by_cpu) {
  std::vector<double> values;
  for (const auto& [column, cell] : line.cells) values.push_back(cell.value);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  const auto shown = [&](double value) {
    return table_number(std::isnan(sum) ? sum : value, line.style);
  };
  std::vector<std::string> texts{line.whole           ? shown(*line.whole)
                                 : line.style.adds_up ? shown(sum)
                                                      : ""};
  if (!by_cpu) return texts;
  const auto [least, most] = std::ranges::minmax(values);
  texts.insert(texts.end(),
               {shown(least), shown(most), shown(sum / static_cast<double>(values.size()))});
  return texts;
}

Grid grid_of(const std::string& heading, const std::vector<StatLine>& lines, bool by_cpu) {
  std::set<int> columns;
  for (const StatLine& line : lines) {
    for (const auto& [column, cell] : line.cells) columns.insert(column);
  }
  // What belongs to no socket stands under the total.
  const bool has_summary = columns.erase(kWholeMachine) > 0 || columns.size() > 1;
  Grid grid{{heading}};
  for (const int column : columns)
    grid[0].push_back(fmt::format("{} {}", by_cpu ? "CPU" : "socket", column));
  if (by_cpu && has_summary) grid[0].insert(grid[0].end(), {"sum", "least", "most", "mean"});
  if (!by_cpu && has_summary) grid[0].emplace_back("total");
  for (const StatLine& line : lines) {
    auto& texts = grid.emplace_back(1, line.title);
    for (const int column : columns) {
      const auto cell = line.cells.find(column);
      texts.push_back(cell == line.cells.end() ? "" : table_number(cell->second.value, line.style));
      if (line.style.threshold)
        texts.back() += cell != line.cells.end() && cell->second.is_flagged ? kFlag : "    ";
    }
    if (!has_summary) continue;
    auto summary = summary_of(line, by_cpu);
    if (line.cells.contains(kWholeMachine))
      summary[0] = table_number(line.cells.at(kWholeMachine).value, line.style);
    texts.insert(texts.end(), summary.begin(), summary.end());
  }
  return grid;
}

/// A title that is too long for its column goes on lines of its own, and is never cut.
std::string title_cell(const std::string& title, int title_width, int width) {
  const auto padded = [&](const std::string& text) {
    return text + std::string(title_width - width_of(text), ' ');
  };
  if (width_of(title) <= title_width) return padded(title);
  const std::string indent(title.find_first_not_of(' '), ' ');
  Lines pieces = wrapped(trim(title), width - width_of(indent));
  pieces[0][0].text.insert(0, indent);
  std::string last;
  if (width_of(pieces.back()[0].text) <= title_width) {
    last = pieces.back()[0].text;
    pieces.pop_back();
  }
  return plain_text(pieces) + padded(last);
}

/// Columns that do not fit go into further blocks below.
std::string draw_grid(const Grid& grid, int width) {
  std::vector<int> widths(grid[0].size());
  for (const auto& texts : grid) {
    for (std::size_t i = 0; i < texts.size(); ++i)
      widths[i] = std::max(widths[i], width_of(texts[i]) + (i > 0 ? 2 : 0));
  }
  const int numbers = std::accumulate(widths.begin() + 1, widths.end(), 0);
  const bool fits_one_block = numbers + kLeastTitleWidth <= width;
  const int title_width =
      std::min({widths[0], kMostTitleWidth, fits_one_block ? width - numbers : width / 2});
  std::string text;
  for (std::size_t first = 1, end = 1; first < widths.size(); first = end) {
    for (int used = title_width;
         end < widths.size() && (end == first || used + widths[end] <= width); ++end)
      used += widths[end];
    for (const auto& texts : grid) {
      text += title_cell(texts[0], title_width, std::min(width, title_width + numbers));
      for (std::size_t i = first; i < end; ++i) text += fmt::format("{:>{}}", texts[i], widths[i]);
      text.erase(text.find_last_not_of(' ') + 1);
      text += '\n';
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string StatTable::format(const std::string& heading, const std::vector<StatRow>& rows,
                              int width) {
  for (const StatRow& row : rows) {
    if (!std::isnan(row.value)) valued_.emplace(row.name, row.labels);
  }
  std::string text;
  for (const bool by_cpu : {false, true}) {
    std::vector<StatRow> own;
    std::ranges::copy_if(rows, std::back_inserter(own),
                         [&](const StatRow& row) { return row.labels.contains("cpu") == by_cpu; });
    auto lines = lines_of(
        own, styles_, [&](const StatRow& row) { return valued_.contains({row.name, row.labels}); });
    if (!lines.empty())
      text += draw_grid(grid_of(heading, lines, by_cpu), width > 0 ? width : 1'000'000);
  }
  if (text.empty()) return heading + ": nothing was measured\n\n";
  if (text.find(kFlag) != std::string::npos)
    text.insert(text.size() - 1, "<== marks what is past its threshold, and so worth a look.\n");
  return text;
}

}  // namespace pmu
