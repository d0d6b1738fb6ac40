#include "daemon/history/answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "collectors/base/text.h"

namespace pmu {

const AnswerBuilder::Names* AnswerBuilder::names_of(const Block& block) {
  Names& known = latest_names_[block.head.collector];
  if (known.packed == block.names) return &known;
  auto names = unpack_names(block);
  if (!names) return nullptr;
  known = {block.names, names->size()};
  const Query& query = answer_.query;
  for (std::size_t column = 0; column < names->size(); ++column) {
    SeriesName& name = (*names)[column];
    families_.insert(name.family);
    if (!query.families.empty() && !query.families.contains(name.family)) continue;
    std::erase_if(name.labels, [&](const auto& label) {
      return !query.by.empty() && !query.by.contains(label.first);
    });
    Target& target =
        targets_.try_emplace(name, Target{&answer_.series[name], name.is_total}).first->second;
    known.wiring[&target].push_back(column);
  }
  return &known;
}

void AnswerBuilder::add_column(const BlockHead& head, const Column& column, Target& target) {
  const Query& query = answer_.query;
  std::vector<Point>& points = target.points->points;
  target.points->interval = std::max(target.points->interval, head.interval);
  for (std::int64_t row = 1; row < head.rows; ++row) {
    const Milliseconds time = head.time_of(row);
    const double value = column[row];
    if (time < query.from || time > query.to || !std::isfinite(value)) continue;
    // A step ends on a multiple of its length, so that its points do not move with the range.
    const std::int64_t step_number =
        query.step ? (time + *query.step - Milliseconds{1}) / *query.step : -1;
    if (!query.step || std::exchange(target.step_number, step_number) != step_number) {
      points.push_back({.peak = NAN, .mean = NAN});
      target.rates_in_step = 0;
      ++answer_.points;
    }
    Point& point = points.back();
    point.time = time;
    point.value = value;
    const double growth = value - column[row - 1];
    if (target.is_total && (std::isnan(growth) || growth < 0)) continue;
    const auto level =
        static_cast<float>(target.is_total ? growth / to_seconds(head.interval) : value);
    point.peak = std::fmax(point.peak, level);
    const auto rates = static_cast<float>(++target.rates_in_step);
    point.mean = rates == 1 ? level : point.mean + (level - point.mean) / rates;
  }
}

void AnswerBuilder::add(const Block& block) {
  const Names* names = names_of(block);
  if (names == nullptr || names->wiring.empty()) return;
  const Query& query = answer_.query;
  const Milliseconds length = std::min(block.head.last(), query.to) -
                              std::max(block.head.first, query.from) + block.head.interval;
  series_time_ += std::max(length, Milliseconds::zero()) * names->wiring.size();
  if (answer_.points > kMostPoints) return;  // The rest only tell which step would fit.

  auto columns = unpack_columns(block, names->count);
  if (!columns) return;
  for (const auto& [target, parts] : names->wiring) {
    // A sum that lacks one of its parts is a gap, as NaN makes it.
    Column& sum = (*columns)[parts.front()];
    for (std::size_t i = 1; i < parts.size(); ++i)
      std::ranges::transform(sum, (*columns)[parts[i]], sum.begin(), std::plus{});
    add_column(block.head, sum, *target);
  }
}

Result<Answer> AnswerBuilder::finish(std::set<std::string> known) && {
  known.merge(families_);
  for (const std::string& family : answer_.query.families) {
    // The live page asks for all that it can draw, whatever this machine has.
    if (known.empty() || known.contains(family) || answer_.query.format == HistoryFormat::kColumns)
      continue;
    const std::string quote = printable(family.substr(0, 128));
    const std::vector<std::string> names{known.begin(), known.end()};
    const std::string hint = suggestion(quote, names);
    return invalid(fmt::format("the history has no family '{}'{}", quote,
                               hint.empty() ? "; it has " + join(names, ", ") : hint));
  }
  if (answer_.points > kMostPoints) {
    // Steps that a gap or an end of the range cuts into need room too.
    const double fitting = 1.25 * static_cast<double>(series_time_.count()) / 1000 / kMostPoints;
    const double tried =
        static_cast<double>(answer_.query.step.value_or(Milliseconds{}).count()) / 1000;
    return invalid(fmt::format(
        "the answer would have more than {} points; use step={}s, a shorter range or fewer names",
        kMostPoints, std::ceil(std::max(fitting, 1.25 * tried))));
  }
  std::erase_if(answer_.series, [](const auto& entry) { return entry.second.points.empty(); });
  return std::move(answer_);
}

}  // namespace pmu
