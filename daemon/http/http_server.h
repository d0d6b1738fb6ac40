#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/base/unique_fd.h"
#include "daemon/http/http_limits.h"
#include "daemon/http/metrics_provider.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

struct HttpSettings {
  /// ":10768" for IPv4 and IPv6, "host:port" or "[::1]:port". Port 0 takes any free one.
  std::vector<std::string> listen_addresses;
  /// Sockets that already listen, as socket activation passes them.
  std::vector<UniqueFd> listening_sockets;
  std::string telemetry_path = "/metrics";
  /// TLS, passwords and headers in the Prometheus exporter toolkit's format. Empty for none.
  std::string web_config_file;
  HttpLimits limits;
};

/// A web configuration with its certificates, ready to use.
struct WebAccess;
/// It reads files and so may block. From any thread.
Result<std::shared_ptr<const WebAccess>> load_web_access(const std::string& path);

/// Refuses what HttpServer::start would refuse in the settings, without opening a socket.
Result<void> check_http_settings(const HttpSettings& settings);

/// Serves the routes on an io_context that one thread runs. Use and destroy it on that thread, or
/// while the io_context is not running. Destroying it closes every socket.
class HttpServer {
 public:
  /// `io` and `provider` must outlive the server.
  static Result<std::unique_ptr<HttpServer>> start(boost::asio::io_context& io,
                                                   HttpSettings settings,
                                                   MetricsProvider& provider);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// Where it listens, such as "127.0.0.1:10768" or "[::]:10768", with the ports as bound.
  std::vector<std::string> addresses() const;
  bool uses_tls() const;

  /// Changes to a web configuration, unless that would turn TLS or passwords off.
  Result<void> adopt(const WebAccess& access);
  /// Takes only the certificate and its key from a web configuration.
  void renew_certificate(const WebAccess& access);

 private:
  class State;
  explicit HttpServer(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace pmu
