#pragma once

#include <functional>
#include <memory>

#include "daemon/commands/session.h"
#include "daemon/figures/overview.h"
#include "daemon/http/http_client.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

/// Where `top` gets its figures. Use it on the thread of its io_context.
class FigureFeed {
 public:
  using Done = std::function<void(Result<Overview>)>;

  virtual ~FigureFeed() = default;
  /// Calls `done` on that thread, and never blocks it.
  virtual void ask(Done done) = 0;
};

/// Reads a running daemon.
std::unique_ptr<FigureFeed> feed_from_daemon(std::shared_ptr<boost::asio::io_context> io,
                                             DaemonUrl url);

/// Counts, or replays, as the daemon would. Rates are over `window`.
std::unique_ptr<FigureFeed> feed_from_session(std::shared_ptr<boost::asio::io_context> io,
                                              const std::shared_ptr<Session>& session,
                                              Settings settings, Duration window);

}  // namespace pmu
