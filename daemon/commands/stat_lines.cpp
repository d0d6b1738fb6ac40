#include "daemon/commands/stat_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "collectors/base/text.h"

namespace pmu {
namespace {

using LineIndex = std::map<std::pair<std::string, Labels>, std::size_t>;

/// Whether the node tells apart any rows that the socket does not.
bool has_several_nodes_in_a_socket(const std::vector<StatRow>& rows) {
  std::map<std::string, std::set<std::string>> nodes;
  for (const auto& row : rows) {
    if (!row.labels.contains("socket") || !row.labels.contains("numa_node")) continue;
    nodes[row.labels.at("socket")].insert(row.labels.at("numa_node"));
  }
  return std::ranges::any_of(nodes, [](const auto& socket) { return socket.second.size() > 1; });
}

LineIndex index_of(const std::vector<StatLine>& lines) {
  LineIndex index;
  for (std::size_t i = 0; i < lines.size(); ++i)
    index.emplace(std::pair{lines[i].name, lines[i].labels}, i);
  return index;
}

std::vector<StatLine> gather_lines(const std::vector<StatRow>& rows, const RowStyles& styles,
                                   const std::function<bool(const StatRow&)>& is_wanted) {
  const bool shows_nodes = has_several_nodes_in_a_socket(rows);
  std::vector<StatLine> lines;
  LineIndex index;
  std::set<std::pair<std::string, Labels>> wanted;
  for (const StatRow& row : rows) {
    Labels labels = row.labels;
    const bool by_cpu = labels.contains("cpu");
    const int column = parse_int(labels[by_cpu ? "cpu" : "socket"]).value_or(kWholeMachine);
    for (const char* label : {"socket", "cpu"}) labels.erase(label);
    if (by_cpu) labels.erase("core");
    if (by_cpu || !shows_nodes) labels.erase("numa_node");
    const auto [place, is_new] = index.try_emplace({row.name, labels}, lines.size());
    if (is_new) {
      const RowStyle style = styles.contains(row.name) ? styles.at(row.name) : RowStyle{};
      const std::string name = !style.title.empty()
                                   ? style.title
                                   : row.name + (row.unit.empty() ? "" : " [" + row.unit + "]");
      lines.push_back({row.name, labels,
                       printable(name + (labels.empty() ? "" : " " + spaced(labels))), style});
    }
    lines[place->second].cells[column].value = row.value;
    if (is_wanted(row)) wanted.insert(place->first);
  }
  std::erase_if(lines,
                [&](const StatLine& line) { return !wanted.contains({line.name, line.labels}); });
  return lines;
}

void add_ipc(std::vector<StatLine>& lines) {
  const std::set<std::string> instructions{"pmu_cpu_instructions_per_second", "instructions",
                                           "inst_retired.any", "inst_retired"};
  const std::set<std::string> cycles{"pmu_cpu_cycles_per_second", "cycles", "cpu-cycles",
                                     "cpu_clk_unhalted.thread", "cpu_cycles"};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!cycles.contains(to_lower(lines[i].name))) continue;
    const Labels labels = lines[i].labels;
    const auto work = std::ranges::find_if(lines, [&](const StatLine& line) {
      return line.labels == labels && instructions.contains(to_lower(line.name));
    });
    if (work == lines.end()) continue;
    StatLine ipc{
        "IPC", labels,
        printable("instructions per cycle" + (labels.empty() ? "" : " " + spaced(labels)))};
    double all_work = 0;
    double all_cycles = 0;
    for (const auto& [column, cell] : lines[i].cells) {
      const double done =
          work->cells.contains(column) ? work->cells.at(column).value : std::nan("");
      ipc.cells[column].value = apply(Formula::Op::kDivide, done, cell.value);
      all_work += done;
      all_cycles += cell.value;
    }
    ipc.whole = apply(Formula::Op::kDivide, all_work, all_cycles);
    const auto after = std::max(work, lines.begin() + static_cast<std::ptrdiff_t>(i)) + 1;
    lines.insert(after, std::move(ipc));
  }
}

/// NaN if it cannot be told. A condition on a metric that is not shown is left out of the others.
double evaluate_threshold(const Formula& formula,
                          const std::function<double(const std::string&)>& value_of) {
  if (formula.op == Formula::Op::kNumber) return formula.number;
  if (formula.op == Formula::Op::kName) return value_of(formula.name);
  if (formula.operands.size() != 2) return std::nan("");
  const double left = evaluate_threshold(formula.operands[0], value_of);
  const double right = evaluate_threshold(formula.operands[1], value_of);
  const bool joins = formula.op == Formula::Op::kAnd || formula.op == Formula::Op::kOr;
  if (joins && (std::isnan(left) || std::isnan(right))) return std::fmax(left, right);
  return apply(formula.op, left, right);
}

void mark_thresholds(std::vector<StatLine>& lines) {
  const LineIndex index = index_of(lines);
  for (StatLine& line : lines) {
    if (!line.style.threshold) continue;
    for (auto& entry : line.cells) {
      const auto value_of = [&](const std::string& name) {
        const auto found = index.find({name, line.labels});
        if (found == index.end() || !lines[found->second].cells.contains(entry.first))
          return std::nan("");
        return lines[found->second].cells.at(entry.first).value / lines[found->second].style.scale;
      };
      entry.second.is_flagged = !std::isnan(entry.second.value) &&
                                evaluate_threshold(*line.style.threshold, value_of) > 0;
    }
  }
}

std::vector<StatLine> as_tree(std::vector<StatLine> lines) {
  constexpr std::size_t kDeepest = 8;  // It also ends a cycle of parents.
  const LineIndex index = index_of(lines);
  // A line's path is the places of its ancestors and its own, so sorting paths walks the tree.
  std::vector<std::vector<std::size_t>> paths;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    auto& path = paths.emplace_back(1, i);
    while (path.size() < kDeepest) {
      const auto parent = index.find({lines[path.front()].style.parent, lines[i].labels});
      if (parent == index.end()) break;
      path.insert(path.begin(), parent->second);
    }
  }
  std::ranges::sort(paths);
  std::vector<StatLine> tree;
  for (const auto& path : paths) {
    tree.push_back(std::move(lines[path.back()]));
    tree.back().title.insert(0, 2 * (path.size() - 1), ' ');
  }
  return tree;
}

}  // namespace

std::vector<StatLine> lines_of(const std::vector<StatRow>& rows, const RowStyles& styles,
                               const std::function<bool(const StatRow&)>& is_wanted) {
  std::vector<StatLine> lines = gather_lines(rows, styles, is_wanted);
  add_ipc(lines);
  mark_thresholds(lines);
  return as_tree(std::move(lines));
}

}  // namespace pmu
