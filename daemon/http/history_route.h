#pragma once

#include <memory>

#include "daemon/history/query.h"
#include "daemon/http/message.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

class History;
class Worker;

/// An answer has this header if the disk could not be read for it.
inline constexpr const char* kIncompleteHeader = "X-Pmu-History-Lacks";

/// Answers /history. Each answer is worked out on another thread, and sent in pieces, so that none
/// holds up a scrape.
class HistoryRoute {
 public:
  explicit HistoryRoute(boost::asio::io_context& io);
  HistoryRoute(const HistoryRoute&) = delete;
  HistoryRoute& operator=(const HistoryRoute&) = delete;
  ~HistoryRoute();

  void answer(const std::shared_ptr<History>& history, const QueryParameters& parameters,
              const std::shared_ptr<Client>& client);

 private:
  struct Load;

  std::shared_ptr<Load> load_;
  std::unique_ptr<Worker> worker_;  // Made on first use.
};

}  // namespace pmu
