#include "daemon/top/screen.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr std::size_t kSparklineLength = 60;
constexpr std::size_t kStatusView = kViews.size() - 1;
constexpr std::size_t kCausesOnTheOverview = 3;
constexpr int kLeastListLines = 6;

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

double value_of(const Place& place, const std::string& id) {
  const Figure* figure = place.find(id);
  return figure == nullptr ? std::nan("") : figure->value;
}

std::string with_fix(const std::string& cause, const std::string& fix) {
  return fix.empty() ? cause : cause + "; " + fix;
}

std::vector<FigureColumn> core_columns() {
  return {{"ipc", "IPC", 6},
          {"clock", "Clock", 10},
          {"retiring", "Retire", 7},
          {"bad_speculation", "BadSpec", 8},
          {"frontend_bound", "Front", 6},
          {"backend_bound", "Back", 6},
          {"smt_contention", "Sibling", 8, true},
          {"flops", "FLOP/s", 15, true},
          {"packageWatts", "Power", 10},
          {"dramWatts", "DRAM", 9, true},
          {"celsius", "Temp", 7},
          {"throttled", "Throttled", 10},
          {"smis", "SMIs", 10, true}};
}

std::vector<FigureColumn> traffic_columns() {
  return {{"memory", "Bandwidth", 12},
          {"share", "Peak", 5},
          {"latency", "Latency", 8},
          {"read", "Read", 12, true},
          {"written", "Written", 12, true},
          {"hbm-read", "HBM read", 12, true},
          {"hbm-written", "HBM written", 12, true},
          {"sent", "Links", 12},
          {"ioRead", "I/O read", 12},
          {"ioWritten", "I/O written", 12}};
}

/// Why a list of that kind is empty while its collector is well.
std::pair<const char*, const char*> collector_and_hint(std::string_view kind) {
  if (kind == "workload") return {"cgroup", "No workload is busy."};
  if (kind == "cpu") return {"core", "For each CPU, set `collectors.core.granularity: cpu`."};
  if (kind == "channel")
    return {"memory",
            "For each channel, set `collectors.memory.granularity: channel`, where the processor "
            "tells them apart."};
  if (kind == "link") return {"interconnect", "No link between sockets is counted by itself."};
  if (kind == "port") return {"io", "No PCIe port is counted by itself."};
  return {"accelerator", "No accelerator counts its traffic."};
}

}  // namespace

void Screen::update(Result<Overview> overview) {
  error_ = overview ? "" : printable(describe(overview.error()));
  overview_ = overview ? *std::move(overview) : Overview{.processor = overview_.processor};
  for (auto& [title, values] : memory_) values.push_back(std::nan(""));
  for (const char* kind : {"socket", "machine"}) {
    for (const Place* place : places(kind))
      memory_.try_emplace(place->title, 1).first->second.back() = value_of(*place, "memory");
  }
  for (auto& [title, values] : memory_) {
    if (values.size() > kSparklineLength) values.pop_front();
  }
}

void Screen::choose_view(std::size_t view) {
  if (view >= kViews.size()) return;
  view_ = view;
  sort_ = 0;
  first_line_ = 0;
}

void Screen::next_view(int step) { choose_view((view_ + kViews.size() + step) % kViews.size()); }

void Screen::sort_by_next_column() {
  ++sort_;
  first_line_ = 0;
}

std::vector<const Place*> Screen::places(std::string_view kind) const {
  std::vector<const Place*> found;
  for (const Place& place : overview_.places) {
    if (place.kind == kind) found.push_back(&place);
  }
  return found;
}

FigureColumn Screen::bar_of(const std::string& figure) const {
  return {figure, "", 12, true, [this, figure](const Place& place, int width) {
            return draw_bar(value_of(place, figure), width, has_unicode_);
          }};
}

Lines Screen::draw_head(int width, const std::string& clock) const {
  const int room = width - width_of(clock) - 1;
  Line title = clipped({{printable(source_) + "  ", Tone::kHeading}, {overview_.processor}}, room);
  const int used = width_of(title[0].text) + width_of(title[1].text);
  title.push_back({std::string(std::max(room - used, 0) + 1, ' ') + clock});
  Lines lines{title};
  if (!error_.empty()) append(lines, wrapped("No figures: " + error_, width, Tone::kBad));
  for (const std::string& notice : overview_.notices)
    append(lines, wrapped(notice, width, Tone::kWarning));
  return lines;
}

Lines Screen::draw_sockets(int width, bool with_all_causes) const {
  std::vector<const Place*> rows = places("socket");
  if (rows.size() == 1) rows.clear();
  for (const Place* machine : places("machine")) rows.push_back(machine);
  if (rows.empty()) return {};
  std::vector<FigureColumn> traffic = traffic_columns();
  const FigureColumn recent{"memory", "Recent", 9, false, [this](const Place& place, int room) {
                              return draw_sparkline(memory_.at(place.title), room, has_unicode_);
                            }};
  traffic.insert(traffic.begin() + 2, {bar_of("share"), recent});
  Lines lines = draw_table({"Cores", core_columns(), rows}, width);
  append(lines, draw_table({"Memory", traffic, rows}, width));
  append(lines, draw_causes(width, with_all_causes));
  return lines;
}

Lines Screen::draw_causes(int width, bool in_full) const {
  std::vector<std::pair<std::string, std::vector<std::string>>> causes;
  for (const auto& columns : {core_columns(), traffic_columns()}) {
    for (const FigureColumn& column : columns) {
      for (const Place* machine : places("machine")) {
        const Figure* figure = machine->find(column.figure);
        if (column.is_extra || figure == nullptr || figure->cause.empty()) continue;
        const std::string cause = with_fix(figure->cause, figure->fix);
        auto known = std::ranges::find(causes, cause, [](const auto& each) { return each.first; });
        if (known == causes.end()) known = causes.insert(known, {cause, {}});
        known->second.push_back(column.heading);
      }
    }
  }
  Lines lines;
  bool is_cut = false;
  for (const auto& [cause, headings] : causes) {
    const std::string text = fmt::format("{}: {}", join(headings, ", "), cause);
    const Lines more = wrapped(text, width, in_full ? Tone::kPlain : Tone::kFaint);
    const bool fits = in_full || lines.size() + more.size() <= kCausesOnTheOverview;
    if (fits) append(lines, more);
    is_cut |= !fits;
  }
  if (is_cut)
    lines.push_back({{"Press 6 for the rest of what is not measured, and why.", Tone::kFaint}});
  return lines;
}

Lines Screen::draw_list(FigureTable table, std::string_view kind, int width) const {
  table.places = places(kind);
  table.names_come_last = true;
  std::vector<std::string> orders{""};
  for (const FigureColumn& column : table.columns) {
    if (!column.draw) orders.push_back(column.figure);
  }
  // Workloads come with the busiest first, which is the order of their first column.
  if (kind == "workload") orders.erase(orders.begin());
  table.sorted_by = orders[sort_ % orders.size()];
  std::ranges::stable_sort(table.places, std::greater{}, [&](const Place* place) {
    return std::fmax(value_of(*place, table.sorted_by), -1);
  });
  if (!table.places.empty()) return draw_table(table, width);

  const auto [collector, hint] = collector_and_hint(kind);
  const auto row = std::ranges::find(overview_.collectors, collector, &CollectorRow::name);
  if (row == overview_.collectors.end()) return {};
  Lines lines{{{table.heading, Tone::kHeading}}};
  append(lines,
         wrapped(row->cause.empty() ? hint : with_fix(row->cause, row->fix), width, Tone::kFaint));
  return lines;
}

Lines Screen::draw_status(int width) const {
  Lines lines{{{"Collectors", Tone::kHeading}}};
  for (const CollectorRow& row : overview_.collectors) {
    std::string text = fmt::format("{}: {}", row.name, row.state);
    if (row.coverage < 1)
      text += fmt::format(", counting {:.0f}% of the time, so its figures are estimates (~)",
                          100 * row.coverage);
    if (!row.cause.empty()) text += "; " + with_fix(row.cause, row.fix);
    append(lines, wrapped(text, width, row.state == "ok" ? Tone::kGood : Tone::kPlain));
  }
  if (const Lines causes = draw_causes(width, true); !causes.empty()) {
    append(lines, {{}, {{"Not measured", Tone::kHeading}}});
    append(lines, causes);
  }
  return lines;
}

Lines Screen::draw_view(int width) const {
  const std::string_view view = kViews.at(view_);
  if (view == "workloads") {
    return draw_list(
        {"Workload", {{"cpus", "CPUs", 9}, {"ipc", "IPC", 7}, {"misses", "Cache misses", 15}}},
        "workload", width);
  }
  if (view == "cpus") {
    return draw_list({"CPU",
                      {{"busy", "Busy", 9},
                       bar_of("busy"),
                       {"ipc", "IPC", 7},
                       {"clock", "Clock", 10},
                       {"instructions", "Instr.", 12}}},
                     "cpu", width);
  }
  if (view == "channels") {
    Lines lines =
        draw_list({"Memory channel",
                   {{"memory", "Bandwidth", 12}, {"read", "Read", 12}, {"written", "Written", 12}}},
                  "channel", width);
    lines.emplace_back();
    append(lines, draw_list({"Link", {{"sent", "Sent", 12}, {"busy", "Busy", 12}, bar_of("busy")}},
                            "link", width));
    return lines;
  }
  if (view == "pcie")
    return draw_list({"PCIe device", {{"written", "To memory", 12}}}, "port", width);
  if (view == "accelerators") {
    return draw_list(
        {"Accelerator",
         {{"input", "Input", 12}, {"output", "Output", 12}, {"busy", "Busy", 8}, bar_of("busy")}},
        "accelerator", width);
  }
  return draw_status(width);
}

Line Screen::draw_keys(int width) const {
  constexpr std::array<const char*, kViews.size()> kNames{"Workloads", "CPUs",  "Channels",
                                                          "PCIe",      "Accel", "Status"};
  Line line;
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    line.push_back(
        {fmt::format("{} {}", i + 1, kNames.at(i)), i == view_ ? Tone::kChosen : Tone::kPlain});
    line.push_back({"  "});
  }
  line.push_back({width < 100 ? "s sort  q quit" : "s sort  arrows scroll  q quit", Tone::kFaint});
  return line;
}

Lines Screen::draw_whole(int width, const std::string& clock) const {
  Lines lines = draw_head(width, clock);
  if (view_ != kStatusView) append(lines, draw_sockets(width, true));
  lines.emplace_back();
  append(lines, draw_view(width));
  for (Line& line : lines) line = clipped(std::move(line), width);
  return lines;
}

Lines Screen::draw(int width, int height, const std::string& clock) {
  Lines lines = draw_head(width, clock);
  Lines upper = view_ == kStatusView ? Lines{} : draw_sockets(width, false);
  Lines list = draw_view(width);
  upper.emplace_back();
  // The sockets and the list's headings stay in place, unless that leaves the list too little room.
  if (!list.empty() && std::ssize(lines) + std::ssize(upper) + kLeastListLines < height) {
    append(lines, upper);
    lines.push_back(list.front());
    list.erase(list.begin());
  } else if (view_ == 0) {
    list.insert(list.begin(), upper.begin(), upper.end());
  }
  const int room = std::max(height - 1 - static_cast<int>(lines.size()), 0);
  first_line_ = std::clamp(first_line_, 0, std::max(static_cast<int>(list.size()) - room, 0));
  lines.insert(lines.end(), list.begin() + first_line_, list.end());
  lines.resize(std::max(height - 1, 0));
  lines.push_back(draw_keys(width));
  for (Line& line : lines) line = clipped(std::move(line), width);
  return lines;
}

}  // namespace pmu
