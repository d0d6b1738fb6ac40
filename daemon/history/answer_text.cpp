#include "daemon/history/answer_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "collectors/base/text.h"

namespace pmu {
namespace {

double unix_seconds(Milliseconds time) { return static_cast<double>(time.count()) / 1000; }

std::string number_or(float number, const char* absent) {
  return std::isfinite(number) ? fmt::to_string(number) : absent;
}

std::string openmetrics_name(const SeriesName& name) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : name.labels) {
    // Of printable text, JSON escapes only what OpenMetrics does.
    pairs.push_back(key + "=" + json_string(value));
  }
  return pairs.empty() ? name.family : fmt::format("{}{{{}}}", name.family, join(pairs, ","));
}

std::string openmetrics_type(const SeriesName& name) {
  constexpr std::string_view kSuffix = "_total";
  if (!name.is_total) return fmt::format("# TYPE {} gauge\n", name.family);
  if (!name.family.ends_with(kSuffix)) return fmt::format("# TYPE {} unknown\n", name.family);
  return fmt::format("# TYPE {} counter\n",
                     name.family.substr(0, name.family.size() - kSuffix.size()));
}

}  // namespace

std::string_view AnswerText::content_type() const {
  switch (answer_.query.format) {
    case HistoryFormat::kCsv:
      return "text/csv; charset=utf-8";
    case HistoryFormat::kOpenMetrics:
      return "application/openmetrics-text; version=1.0.0; charset=utf-8";
    case HistoryFormat::kColumns:
      return "application/json";
    case HistoryFormat::kJson:
      break;
  }
  return "application/x-ndjson";
}

std::string AnswerText::opening() const {
  const Query& query = answer_.query;
  if (query.format == HistoryFormat::kCsv)
    return query.step ? "time,name,labels,value,peak\n" : "time,name,labels,value\n";
  if (query.format != HistoryFormat::kColumns) return "";
  return fmt::format(R"({{"from": {}, "to": {}, "series": [)", unix_seconds(query.from),
                     unix_seconds(query.to));
}

std::string AnswerText::closing() const {
  if (answer_.query.format == HistoryFormat::kColumns)
    return answer_.series.empty() ? "]}\n" : "]}]}\n";
  return answer_.query.format == HistoryFormat::kOpenMetrics ? "# EOF\n" : "";
}

void AnswerText::begin_series(std::string& text) {
  const auto& [name, points] = *series_;
  const bool is_first = series_ == answer_.series.begin();
  latest_ = Milliseconds::min();
  name_ = fmt::format(R"("name": {}, "labels": {})", json_string(name.family),
                      json_object(name.labels));
  if (answer_.query.format == HistoryFormat::kCsv) {
    name_ = csv_field(name.family) + "," + csv_field(spaced(name.labels));
  } else if (answer_.query.format == HistoryFormat::kOpenMetrics) {
    name_ = openmetrics_name(name);
    if (is_first || std::prev(series_)->first.family != name.family) text += openmetrics_type(name);
  } else if (answer_.query.format == HistoryFormat::kColumns) {
    text += fmt::format(R"({}{{{}, "interval": {}, "points": [)", is_first ? "" : "]},\n", name_,
                        unix_seconds(points.interval));
  }
}

void AnswerText::add_point(const Point& point, std::string& text) {
  const auto out = std::back_inserter(text);
  const double time = unix_seconds(point.time);
  const bool has_peak = answer_.query.step.has_value();
  switch (answer_.query.format) {
    case HistoryFormat::kJson:
      fmt::format_to(out, R"({{"time": {}, {}, "value": {})", time, name_, point.value);
      text += has_peak ? R"(, "peak": )" + number_or(point.peak, "null") + "}\n" : "}\n";
      break;
    case HistoryFormat::kCsv:
      fmt::format_to(out, "{},{},{}{}\n", time, name_, point.value,
                     has_peak ? "," + number_or(point.peak, "") : "");
      break;
    case HistoryFormat::kOpenMetrics:
      // After the clock was stepped back, a time comes twice, and Prometheus can hold only one.
      if (point.time > latest_) fmt::format_to(out, "{} {} {}\n", name_, point.value, time);
      latest_ = std::max(latest_, point.time);
      break;
    case HistoryFormat::kColumns:
      fmt::format_to(out, "{}[{},{},{}]", point_ == 0 ? "" : ",", time,
                     number_or(point.mean, "null"), number_or(point.peak, "null"));
      break;
  }
}

std::string AnswerText::next_piece() {
  constexpr std::size_t kPieceBytes = 64 << 10;
  std::string text = std::exchange(has_begun_, true) ? "" : opening();
  while (series_ != answer_.series.end() && text.size() < kPieceBytes) {
    if (point_ == 0) begin_series(text);
    add_point(series_->second.points[point_], text);
    if (++point_ < series_->second.points.size()) continue;
    point_ = 0;
    ++series_;
  }
  if (series_ == answer_.series.end() && !std::exchange(has_ended_, true)) text += closing();
  return text;
}

}  // namespace pmu
