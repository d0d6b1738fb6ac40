#include "daemon/history/query.h"

#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "collectors/base/duration_text.h"
#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr Milliseconds kDefaultRange = std::chrono::minutes{10};
// A later time is one in milliseconds, taken for seconds.
constexpr double kLatestSeconds = 1e11;

Error bad_parameter(std::string_view name, std::string_view value, std::string_view expected) {
  return invalid(
      printable(fmt::format("{} is '{:.64}', but must be {}", name, valid_utf8(value), expected)));
}

std::optional<Milliseconds> parse_step(std::string_view text) {
  const auto duration = parse_duration(text);
  const double seconds = duration ? to_seconds(*duration) : parse_double(text).value_or(0);
  if (seconds < 0.001 || seconds > kLatestSeconds) return std::nullopt;
  return Milliseconds{std::llround(seconds * 1000)};
}

}  // namespace

Milliseconds time_of_day() {
  return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

std::optional<Milliseconds> parse_time(std::string_view text) {
  if (const auto seconds = parse_double(text)) {
    if (*seconds < 0 || *seconds > kLatestSeconds) return std::nullopt;
    return Milliseconds{std::llround(*seconds * 1000)};
  }
  // An offset's + that was not escaped in the URL arrives as a blank.
  std::string plain = to_lower(trim(text));
  constexpr std::size_t kEndOfDate = 10;
  if (plain.size() <= kEndOfDate + 1) return std::nullopt;
  if (plain[kEndOfDate] == ' ') plain[kEndOfDate] = 't';
  std::ranges::replace(plain, ' ', '+');
  if (plain.back() == 'z') plain.replace(plain.size() - 1, 1, "+00:00");

  std::istringstream stream{plain};
  date::sys_time<std::chrono::duration<long double>> time;
  stream >> date::parse("%Ft%H:%M:%18S%Ez", time);
  if (stream.fail() || stream.peek() != EOF || time.time_since_epoch().count() < 0) return {};
  return std::chrono::round<Milliseconds>(time.time_since_epoch());
}

Result<Query> parse_query(const QueryParameters& parameters, Milliseconds now) {
  const std::map<std::string, HistoryFormat> formats{{"json", HistoryFormat::kJson},
                                                     {"csv", HistoryFormat::kCsv},
                                                     {"openmetrics", HistoryFormat::kOpenMetrics},
                                                     {"columns", HistoryFormat::kColumns}};
  Query query;
  std::map<std::string, Milliseconds> times;
  for (const auto& [name, value] : parameters) {
    if (name == "from" || name == "to") {
      const auto time = parse_time(value);
      if (!time)
        return bad_parameter(name, value, "Unix seconds, or a time such as 2026-03-01T03:12:00Z");
      times[name] = *time;
    } else if (name == "step") {
      query.step = parse_step(value);
      if (!query.step) return bad_parameter(name, value, "a duration such as 10s or 5m");
    } else if (name == "format") {
      if (!formats.contains(value))
        return bad_parameter(name, value, "json, csv, openmetrics or columns");
      query.format = formats.at(value);
    } else if (name == "name[]" || name == "by[]") {
      (name == "by[]" ? query.by : query.families).insert(value);
    } else if (!name.empty()) {
      return bad_parameter("a parameter", name, "from, to, step, name[], by[] or format");
    }
  }
  query.to = times.contains("to") ? times["to"] : now;
  query.from = times.contains("from") ? times["from"] : query.to - kDefaultRange;
  if (query.from > query.to)
    return invalid(times.contains("to") ? "from is after to" : "from is in the future");
  return query;
}

}  // namespace pmu
