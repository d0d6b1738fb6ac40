#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "collectors/base/result.h"
#include "daemon/figures/overview.h"
#include "daemon/top/figure_table.h"

namespace pmu {

/// In the order of their keys, from 1.
inline constexpr std::array<std::string_view, 6> kViews{"workloads", "cpus",         "channels",
                                                        "pcie",      "accelerators", "status"};

/// What `top` shows. It knows nothing of the terminal.
class Screen {
 public:
  /// `source` says where the figures come from.
  Screen(std::string source, bool has_unicode)
      : source_(std::move(source)), has_unicode_(has_unicode) {}

  /// After an error it shows no figures, since old ones would pass for new.
  void update(Result<Overview> overview);

  void choose_view(std::size_t view);
  void next_view(int step);
  void sort_by_next_column();
  void scroll(int lines) { first_line_ += lines; }

  /// Exactly that many lines, none wider than `width`.
  Lines draw(int width, int height, const std::string& clock);
  /// All of the view, without the line of keys.
  Lines draw_whole(int width, const std::string& clock) const;

 private:
  std::vector<const Place*> places(std::string_view kind) const;
  Lines draw_head(int width, const std::string& clock) const;
  Lines draw_sockets(int width, bool with_all_causes) const;
  Lines draw_causes(int width, bool in_full) const;
  Lines draw_list(FigureTable table, std::string_view kind, int width) const;
  Lines draw_view(int width) const;
  Lines draw_status(int width) const;
  Line draw_keys(int width) const;
  FigureColumn bar_of(const std::string& figure) const;

  std::string source_;
  bool has_unicode_;
  Overview overview_;
  std::string error_;
  std::map<std::string, std::deque<double>> memory_;  // Each socket's latest bandwidths.
  std::size_t view_ = 0;
  std::size_t sort_ = 0;  // 0 is the overview's own order, and the others count columns.
  int first_line_ = 0;
};

}  // namespace pmu
