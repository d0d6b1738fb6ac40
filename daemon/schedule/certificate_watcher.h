#pragma once

#include <boost/asio/steady_timer.hpp>

#include <future>
#include <string>

#include "daemon/http/http_server.h"
#include "daemon/process/worker.h"

namespace pmu {

/// Gives the server its certificate again whenever the files have been renewed. It reads them on a
/// thread of its own, and polls, since they are often replaced through links or by a mount.
class CertificateWatcher {
 public:
  CertificateWatcher(boost::asio::io_context& io, std::string web_config_file, HttpServer& server);

  /// A reading from before a reload must not undo that.
  void forget_reading() { reading_ = {}; }

 private:
  void look();

  std::string file_;
  HttpServer& server_;
  boost::asio::steady_timer timer_;
  std::future<Result<std::shared_ptr<const WebAccess>>> reading_;
  int failures_ = 0;  // In a row.
  Worker worker_;
};

}  // namespace pmu
