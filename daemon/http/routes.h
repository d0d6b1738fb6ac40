#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "daemon/http/history_route.h"
#include "daemon/http/http_limits.h"
#include "daemon/http/message.h"
#include "daemon/http/metrics_provider.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

class FiguresRoute;
class PagePool;

Result<void> check_telemetry_path(const std::string& path);

/// Answers the requests that have been let in. None of them changes any state.
class Routes {
 public:
  Routes(boost::asio::io_context& io, MetricsProvider& provider, std::string telemetry_path,
         const HttpLimits& limits);

  void answer(const Request& request, const std::shared_ptr<Client>& client);

 private:
  Response fixed_page(const std::string& path) const;
  Result<void> check_collectors(const std::vector<std::string>& names) const;
  Result<void> start_scrape(const Request& request, std::vector<std::string> collectors,
                            std::weak_ptr<Client> client);

  boost::asio::io_context& io_;
  MetricsProvider& provider_;
  std::string telemetry_path_;
  std::shared_ptr<PagePool> pages_;
  std::shared_ptr<FiguresRoute> figures_;
  HistoryRoute history_;
};

}  // namespace pmu
