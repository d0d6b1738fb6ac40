#include "daemon/http/routes.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "collectors/base/text.h"
#include "daemon/http/figures_route.h"
#include "daemon/http/landing_page.h"
#include "daemon/http/page_pool.h"
#include "daemon/http/request_fields.h"

namespace pmu {
namespace {

constexpr std::string_view kHealthyPath = "/-/healthy";
constexpr std::string_view kReadyPath = "/-/ready";

Response method_not_allowed() {
  Response response = text_response(405, "Only GET and HEAD are allowed.");
  response.headers.emplace_back("Allow", "GET, HEAD");
  return response;
}

}  // namespace

Result<void> check_telemetry_path(const std::string& path) {
  const auto refusal = [&path](std::string_view cause) {
    return invalid(fmt::format("the telemetry path '{}' {}", printable(path), cause));
  };
  if (!path.starts_with('/')) return refusal("must start with /");
  if (path.find_first_of("?#%") != std::string::npos) return refusal("must not hold ?, # or %");
  if (path == kHealthyPath || path == kReadyPath) return refusal("is taken by a health check");
  return {};
}

Routes::Routes(boost::asio::io_context& io, MetricsProvider& provider, std::string telemetry_path,
               const HttpLimits& limits)
    : io_(io),
      provider_(provider),
      telemetry_path_(std::move(telemetry_path)),
      pages_(std::make_shared<PagePool>(io, limits)),
      figures_(std::make_shared<FiguresRoute>(io, provider, telemetry_path_)),
      history_(io) {}

void Routes::answer(const Request& request, const std::shared_ptr<Client>& client) {
  auto target = parse_target(request.target);
  if (request.method != "GET" && request.method != "HEAD") {
    client->respond(method_not_allowed());
  } else if (request.has_body) {
    client->respond(text_response(413, "No request takes a body."));
  } else if (!target) {
    client->respond(text_response(400, "The URL has a % without two hexadecimal digits."));
  } else if (target->path != telemetry_path_) {
    if (target->path == "/-/figures") return figures_->answer(client);
    if (target->path == "/history")
      return history_.answer(provider_.history(), target->parameters, client);
    client->respond(fixed_page(target->path));
  } else {
    provider_.when_planned(
        [this, request, collectors = std::move(target->collectors), weak = std::weak_ptr{client}] {
          const auto waiting = weak.lock();
          if (!waiting) return;
          const auto begun = start_scrape(request, collectors, weak);
          if (!begun) waiting->respond(text_response(400, begun.error().message));
        });
  }
}

Response Routes::fixed_page(const std::string& path) const {
  if (path == kHealthyPath) return text_response(200, "Healthy.");
  if (path == kReadyPath) {
    return provider_.ready() ? text_response(200, "Ready.") : text_response(503, "Not ready.");
  }
  if (path == "/") return landing_page(telemetry_path_, provider_.states());
  if (auto part = landing_page_part(path)) return *std::move(part);
  return text_response(404, fmt::format("Not found. The metrics are at {}", telemetry_path_));
}

Result<void> Routes::check_collectors(const std::vector<std::string>& names) const {
  if (names.empty()) return {};
  std::vector<std::string> known;
  for (CollectorState& state : provider_.states()) known.push_back(std::move(state.name));
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    constexpr std::size_t kLongestQuote = 64;
    const std::string quote = printable(name.substr(0, kLongestQuote));
    const std::string hint = suggestion(quote, known);
    return invalid(fmt::format("Unknown collector '{}'{}", quote,
                               hint.empty() ? "; the collectors are " + join(known, ", ") : hint));
  }
  return {};
}

Result<void> Routes::start_scrape(const Request& request, std::vector<std::string> collectors,
                                  std::weak_ptr<Client> client) {
  const auto allowed = scrape_time_allowed(request.scrape_timeout);
  if (!allowed) return invalid("X-Prometheus-Scrape-Timeout-Seconds must be a positive number.");
  if (auto known = check_collectors(collectors); !known) return known;

  auto send =
      [pool = std::weak_ptr{pages_}, client = std::move(client),
       kind = PageKind{collectors, prefers_gzip(request.accept_encoding)}](Snapshots snapshots) {
        if (const auto pages = pool.lock()) pages->send(kind, std::move(snapshots), client);
      };
  provider_.scrape(std::move(collectors), *allowed,
                   [&io = io_, send = std::move(send)](Snapshots snapshots) {
                     boost::asio::post(io, std::bind_front(send, std::move(snapshots)));
                   });
  return {};
}

}  // namespace pmu
