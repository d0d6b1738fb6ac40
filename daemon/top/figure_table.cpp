#include "daemon/top/figure_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "daemon/figures/figure_text.h"

namespace pmu {
namespace {

constexpr int kNameWidth = 9;
constexpr int kLongNameWidth = 30;
constexpr int kWidestDrawing = 40;

Tone tone_of_load(double share) {
  return share >= 0.8 ? Tone::kBad : share >= 0.6 ? Tone::kWarning : Tone::kGood;
}

Tone tone_of(const Figure& figure) {
  if (figure.id == "share") return tone_of_load(figure.value);
  if (figure.id == "throttled" && figure.value >= 0.005) return Tone::kBad;
  if (figure.id == "celsius" && figure.value >= 90) return Tone::kWarning;
  return Tone::kPlain;
}

Span draw_cell(const Place& place, const FigureColumn& column) {
  Span cell{"", Tone::kFaint};
  const Figure* figure = place.find(column.figure);
  if (column.draw) {
    cell = column.draw(place, column.width - 1);
  } else if (figure != nullptr && std::isfinite(figure->value)) {
    cell = {(figure->coverage < 1 ? "~" : "") + format_figure(figure->value, figure->unit),
            tone_of(*figure)};
  } else if (figure != nullptr) {
    cell.text = "-";
  }
  cell.text = fmt::format(" {:>{}}", cell.text, column.width - 1);
  return cell;
}

std::vector<FigureColumn> columns_that_fit(const FigureTable& table, int room) {
  for (const FigureColumn& column : table.columns) room -= column.is_extra ? 0 : column.width;
  std::vector<FigureColumn> columns;
  for (const FigureColumn& column : table.columns) {
    const auto has_value = [&](const Place* place) {
      const Figure* figure = place->find(column.figure);
      return figure != nullptr && std::isfinite(figure->value);
    };
    if (column.is_extra && (column.width > room || std::ranges::none_of(table.places, has_value)))
      continue;
    room -= column.is_extra ? column.width : 0;
    columns.push_back(column);
  }
  auto drawings = static_cast<int>(
      std::ranges::count_if(columns, [](const FigureColumn& each) { return !!each.draw; }));
  for (FigureColumn& column : columns) {
    if (!column.draw) continue;
    const int more = std::clamp(room / drawings--, 0, kWidestDrawing - column.width);
    column.width += more;
    room -= more;
  }
  return columns;
}

std::string name_of(const Place& place) {
  if (place.kind == "socket" || place.socket.empty()) return place.title;
  return fmt::format("Socket {}, {}", place.socket, place.title);
}

}  // namespace

Lines draw_table(const FigureTable& table, int width) {
  const auto columns =
      columns_that_fit(table, width - (table.names_come_last ? kLongNameWidth : kNameWidth));
  const auto named = [&](Line cells, const std::string& name, Tone tone) {
    if (table.names_come_last) {
      cells.push_back({"  " + name, tone});
    } else {
      cells.insert(cells.begin(), {fmt::format("{:<{}}", name, kNameWidth), tone});
    }
    return cells;
  };
  Line headings;
  for (const FigureColumn& column : columns) {
    const bool is_sorted = !column.draw && column.figure == table.sorted_by;
    const std::string heading = (is_sorted ? "v " : "") + column.heading;
    headings.push_back({column.draw ? fmt::format(" {:<{}}", heading, column.width - 1)
                                    : fmt::format("{:>{}}", heading, column.width),
                        Tone::kHeading});
  }
  Lines lines{named(std::move(headings), table.heading, Tone::kHeading)};
  for (const Place* place : table.places) {
    Line cells;
    for (const FigureColumn& column : columns) cells.push_back(draw_cell(*place, column));
    lines.push_back(named(std::move(cells), name_of(*place), Tone::kPlain));
  }
  return lines;
}

Span draw_bar(double share, int width, bool has_unicode) {
  Span bar{"", tone_of_load(share)};
  if (!std::isfinite(share)) return bar;
  const auto filled = std::lround(std::clamp(share, 0.0, 1.0) * width);
  for (int i = 0; i < width; ++i)
    bar.text += i < filled ? (has_unicode ? "■" : "#") : (has_unicode ? "·" : ".");
  return bar;
}

Span draw_sparkline(const std::deque<double>& values, int width, bool has_unicode) {
  constexpr std::array kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array kLetters{"_", ".", ",", "-", "=", "+", "*", "#"};
  const auto first = values.end() - std::min<std::ptrdiff_t>(std::ssize(values), width);
  double highest = 0;
  for (auto value = first; value != values.end(); ++value) highest = std::fmax(highest, *value);
  Span line{"", Tone::kGood};
  for (auto value = first; value != values.end(); ++value) {
    const double share = highest > 0 ? std::fmax(*value, 0) / highest : 0;
    const auto level = std::lround(share * (kBlocks.size() - 1));
    line.text += std::isnan(*value) ? " " : (has_unicode ? kBlocks : kLetters).at(level);
  }
  return line;
}

}  // namespace pmu
