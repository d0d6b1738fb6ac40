#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/figures/window.h"
#include "daemon/http/message.h"
#include "daemon/http/metrics_provider.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

/// Answers /-/figures, from which the live page draws. All viewers share one window of scrapes.
class FiguresRoute : public std::enable_shared_from_this<FiguresRoute> {
 public:
  FiguresRoute(boost::asio::io_context& io, MetricsProvider& provider, std::string telemetry_path)
      : io_(io), provider_(provider), telemetry_path_(std::move(telemetry_path)) {}

  void answer(const std::shared_ptr<Client>& client);

 private:
  void scrape();
  void answer_all(const Snapshots& page);

  boost::asio::io_context& io_;
  MetricsProvider& provider_;
  std::string telemetry_path_;
  RateWindow window_;
  std::vector<std::weak_ptr<Client>> waiting_;
};

}  // namespace pmu
