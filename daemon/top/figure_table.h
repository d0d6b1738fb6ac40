#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "daemon/figures/overview.h"
#include "daemon/top/line.h"

namespace pmu {

struct FigureColumn {
  std::string figure;  ///< Its id.
  std::string heading;
  int width = 0;
  bool is_extra = false;  ///< It is shown only where there is room, and some place has a value.
  /// Draws the cell, if it is no number. Such a column takes what room is left.
  std::function<Span(const Place&, int width)> draw;
};

struct FigureTable {
  std::string heading;
  std::vector<FigureColumn> columns;
  std::vector<const Place*> places;
  bool names_come_last = false;  ///< They are users' text, of any length.
  std::string sorted_by;         ///< The figure whose heading is marked.
};

/// A line of headings, and one for each place.
Lines draw_table(const FigureTable& table, int width);

/// A bar that is full at 1.
Span draw_bar(double share, int width, bool has_unicode);

/// The latest values, with the last at the right. A NaN is a gap.
Span draw_sparkline(const std::deque<double>& values, int width, bool has_unicode);

}  // namespace pmu
