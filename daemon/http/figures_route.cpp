#include "daemon/http/figures_route.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <utility>

#include "daemon/figures/figures.h"
#include "daemon/figures/figures_json.h"
#include "daemon/history/history.h"
#include "daemon/http/request_fields.h"

namespace pmu {

void FiguresRoute::answer(const std::shared_ptr<Client>& client) {
  const bool is_under_way = !waiting_.empty();
  std::erase_if(waiting_, [](const auto& each) { return each.expired(); });
  waiting_.push_back(client);
  if (is_under_way) return;
  provider_.when_planned([weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->scrape();
  });
}

void FiguresRoute::scrape() {
  // A viewer polls every 2 s, and a collector that is stuck must not make the rest look stale.
  constexpr Duration kAllowed = std::chrono::seconds{1};
  // Asking for no more leaves the windows of the user's own sets to Prometheus.
  provider_.scrape(collectors_with_figures(provider_.states()), kAllowed,
                   [&io = io_, weak = weak_from_this()](Snapshots page) {
                     boost::asio::post(io, [weak, page = std::move(page)] {
                       if (const auto self = weak.lock()) self->answer_all(page);
                     });
                   });
}

void FiguresRoute::answer_all(const Snapshots& page) {
  window_.add(page, std::chrono::steady_clock::now().time_since_epoch());
  Overview overview = make_overview(window_, provider_.states());
  overview.metrics_link = "." + percent_encoded(telemetry_path_);
  const auto history = provider_.history();
  if (const auto disk = history ? history->disk_status() : std::nullopt;
      disk && disk->reason() != "ok")
    overview.notices.push_back("Only the last hour of history is kept: " + describe(disk->fault) +
                               ".");
  const Response response{200,
                          {{"Content-Type", "application/json"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Cache-Control", "no-store"}},
                          std::make_shared<const std::string>(to_json(overview))};
  for (const auto& weak : std::exchange(waiting_, {})) {
    if (const auto client = weak.lock()) client->respond(response);
  }
}

}  // namespace pmu
