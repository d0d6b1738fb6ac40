#include "daemon/commands/history.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "collectors/base/duration_text.h"
#include "collectors/base/text.h"
#include "daemon/history/answer_text.h"
#include "daemon/history/history.h"
#include "daemon/http/history_route.h"
#include "daemon/http/http_client.h"
#include "daemon/http/request_fields.h"
#include "daemon/process/streams.h"

namespace pmu {
namespace {

constexpr const char* kPackagesStore = "/var/lib/pmu-exporter";

std::optional<Milliseconds> local_time(const std::string& text, Milliseconds latest) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(latest).count();
  for (const std::string_view form : {"%H:%M", "%T", "%F %H:%M", "%F %T", "%FT%H:%M", "%FT%T"}) {
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    parts.tm_sec = 0;
    const char* end = ::strptime(text.c_str(), std::string{form}.c_str(), &parts);
    if (end == nullptr || *end != '\0') continue;
    const auto days_back = [&parts](int days) {
      std::tm then = parts;
      then.tm_mday -= days;
      then.tm_isdst = -1;
      return std::chrono::seconds{std::mktime(&then)};
    };
    return days_back(days_back(0) <= latest || form.starts_with("%F") ? 0 : 1);
  }
  return std::nullopt;
}

Result<QueryParameters> parameters_of(const HistoryOptions& options) {
  const Milliseconds now = time_of_day();
  QueryParameters parameters{{"format", options.format}};
  // A start such as 23:50 is on the day before an end such as 00:10.
  Milliseconds latest = now;
  for (const auto& [name, text] : {std::pair{"to", options.to}, {"from", options.from}}) {
    if (text.empty()) continue;
    // An end may lie a little ahead, as when the range is still running.
    const bool is_end = parameters.size() == 1 && !options.to.empty();
    const auto time = parse_typed_time(text, now, latest + std::chrono::hours{is_end ? 1 : 0});
    if (!time) {
      return invalid(fmt::format(
          "--{} is '{}', but must be a time such as 03:12, -15m or 2026-03-01T03:12:00Z", name,
          printable(text)));
    }
    latest = *time;
    parameters.emplace_back(name, fmt::format("{:.3f}", to_seconds(*time)));
  }
  if (!options.step.empty()) parameters.emplace_back("step", options.step);
  for (const std::string& name : options.names) parameters.emplace_back("name[]", name);
  return parameters;
}

Result<void> print_from_daemon(std::string_view address, const QueryParameters& parameters) {
  const auto url = parse_daemon_url(address);
  if (!url) return url.error();
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters)
    pairs.push_back(percent_encoded(name) + "=" + percent_encoded(value));
  const auto headers = http_get(*url, "/history?" + join(pairs, "&"), std::chrono::seconds{60},
                                write_standard_output);
  if (!headers) return headers.error();
  if (std::ranges::count(*headers, kIncompleteHeader, &Headers::value_type::first) > 0)
    spdlog::warn("the daemon could not read its disk, so only what it has in memory is here");
  return {};
}

Result<void> print_from_store(const std::string& folder, const Query& query) {
  auto answer = answer_from_store(folder, query);
  if (!answer) {
    Error error = answer.error();
    if (error.code == EACCES) error.fix = "run it with sudo";
    return error;
  }
  AnswerText text{*std::move(answer)};
  for (std::string piece = text.next_piece(); !piece.empty(); piece = text.next_piece()) {
    if (auto written = write_standard_output(piece); !written) return written;
  }
  return {};
}

}  // namespace

std::optional<Milliseconds> parse_typed_time(std::string_view text, Milliseconds now,
                                             Milliseconds latest) {
  text = trim(text);
  if (text == "now") return now;
  if (const auto ago = text.starts_with('-') ? parse_duration(text.substr(1)) : std::nullopt)
    return std::max(now - std::chrono::round<Milliseconds>(*ago), Milliseconds::zero());
  if (const auto time = parse_time(text)) return time;
  return local_time(std::string{text}, latest);
}

Result<void> print_history(const Options& options, const Config& config) {
  const auto parameters = parameters_of(options.history);
  if (!parameters) return parameters.error();
  const auto query = parse_query(*parameters, time_of_day());
  if (!query) return query.error();
  if (!options.history.url.empty()) return print_from_daemon(options.history.url, *parameters);
  if (!options.config.history_path.empty()) return print_from_store(config.history.path, *query);

  auto printed = print_from_daemon(config.web.listen_addresses.front(), *parameters);
  if (printed || printed.error().code != ECONNREFUSED) return printed;
  printed =
      print_from_store(config.history.path.empty() ? kPackagesStore : config.history.path, *query);
  if (printed || printed.error().code != ENOENT) return printed;
  return Error{
      Reason::kNotPresent,
      "no daemon answers on this machine, and there is no store: " + printed.error().message,
      "give a daemon's URL, or the store's folder as --history.path"};
}

}  // namespace pmu
