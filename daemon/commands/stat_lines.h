#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/commands/stat_format.h"
#include "daemon/commands/stat_styles.h"

namespace pmu {

/// The column of what is in no socket.
inline constexpr int kWholeMachine = -1;

/// One line of stat's table.
struct StatLine {
  struct Cell {
    double value = 0;
    bool is_flagged = false;  ///< It is past its threshold.
  };

  std::string name;
  Labels labels;      ///< Less those that its columns give.
  std::string title;  ///< With its unit and labels, and indented by its depth in the top-down tree.
  RowStyle style;
  std::map<int, Cell> cells;    ///< By CPU if its rows have one, and else by socket.
  std::optional<double> whole;  ///< Of a ratio, the value for all its columns together.
};

/// Gathers rows into lines, adds instructions per cycle, and puts each top-down metric below its
/// parent. It leaves out a line none of whose rows `is_wanted`.
std::vector<StatLine> lines_of(const std::vector<StatRow>& rows, const RowStyles& styles,
                               const std::function<bool(const StatRow&)>& is_wanted);

}  // namespace pmu
