#include "daemon/http/http_server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <utility>

#include "daemon/http/connection.h"
#include "daemon/http/listen.h"
#include "daemon/http/password_checker.h"
#include "daemon/http/routes.h"
#include "daemon/http/web_config.h"

namespace pmu {
namespace {

namespace asio = boost::asio;

constexpr std::chrono::milliseconds kWaitForPlace{5};
constexpr std::chrono::milliseconds kWaitAfterFailure{100};

Response unauthorized() {
  Response response = text_response(401, "A user name and password are needed.");
  response.headers.emplace_back("WWW-Authenticate",
                                R"(Basic realm="pmu-exporter", charset="UTF-8")");
  return response;
}

}  // namespace

struct WebAccess {
  std::shared_ptr<const TlsContext> tls;
  Users users;
  Headers headers;
  RateLimit rate_limit;
  std::vector<std::string> warnings;
};

Result<std::shared_ptr<const WebAccess>> load_web_access(const std::string& path) {
  if (path.empty()) return std::make_shared<const WebAccess>();
  auto config = load_web_config(path);
  if (!config) return config.error();
  WebAccess access{.users = std::move(config->users),
                   .headers = std::move(config->headers),
                   .rate_limit = config->rate_limit,
                   .warnings = std::move(config->warnings)};
  if (config->tls) {
    auto tls = TlsContext::create(*std::move(config->tls));
    if (!tls) return tls.error();
    access.tls = *std::move(tls);
  }
  return std::make_shared<const WebAccess>(std::move(access));
}

class HttpServer::State : public ConnectionOwner, public std::enable_shared_from_this<State> {
 public:
  State(asio::io_context& io, const HttpSettings& settings, MetricsProvider& provider)
      : io_(io),
        limits_(settings.limits),
        config_file_(settings.web_config_file),
        routes_(io, provider, settings.telemetry_path, settings.limits) {}

  ~State() override {
    for (const auto& connection : std::exchange(connections_, {})) connection->close();
  }

  Result<void> adopt(WebAccess next) {
    // A file that is read halfway through being saved is empty, and must not open the server.
    if ((access_.tls && !next.tls) || (!access_.users.empty() && next.users.empty())) {
      return Error{.message = config_file_ + ": a reload does not turn off TLS or passwords",
                   .fix = "restart the exporter if that is meant"};
    }
    if (access_.tls && access_.tls->settings() == next.tls->settings()) next.tls = access_.tls;
    const bool tls_changed = next.tls != access_.tls;
    if (next.rate_limit != access_.rate_limit) rate_owed_ = {};
    if (next.warnings != access_.warnings) {
      for (const std::string& warning : next.warnings) spdlog::warn("{}", warning);
    }
    access_ = std::move(next);
    if (tls_changed) {
      // These were let in under the old rules.
      for (const auto& connection : std::vector{connections_}) connection->retire();
    }
    return {};
  }

  void renew_certificate(const WebAccess& renewed) {
    if (!access_.tls || !renewed.tls) return;
    TlsSettings settings = access_.tls->settings();
    settings.certificates = renewed.tls->settings().certificates;
    settings.key = renewed.tls->settings().key;
    if (settings == access_.tls->settings()) return;
    if (auto tls = TlsContext::create(std::move(settings))) {
      WebAccess next = access_;
      next.tls = *std::move(tls);
      if (adopt(std::move(next))) spdlog::info("serving the renewed certificate");
    }
  }

  Result<void> listen(UniqueFd socket) {
    if (auto prepared = prepare_listener(socket.get()); !prepared) return prepared;
    Listener& listener = listeners_.emplace_back(io_);
    boost::system::error_code error;
    if (listener.socket.assign(socket.get(), error)) {
      return system_error(error.value(), "watch a listening socket");
    }
    addresses_.push_back(local_address(socket.release()));
    await_client(listener);
    return {};
  }

  const std::vector<std::string>& addresses() const { return addresses_; }
  bool uses_tls() const { return access_.tls != nullptr; }

 private:
  struct Listener {
    explicit Listener(asio::io_context& io) : socket(io), pause(io) {}
    asio::posix::stream_descriptor socket;
    asio::steady_timer pause;
  };

  auto then(void (State::*step)(Listener&), Listener& listener)
      -> std::function<void(std::error_code)> {
    return [weak = weak_from_this(), step, &listener](std::error_code) {
      if (const auto state = weak.lock()) std::invoke(step, *state, listener);
    };
  }

  void await_client(Listener& listener) {
    listener.socket.async_wait(asio::posix::descriptor_base::wait_read,
                               then(&State::admit_client, listener));
  }

  /// Meanwhile, clients wait in the kernel's backlog.
  void pause(Listener& listener, Duration time) {
    listener.pause.expires_after(time);
    listener.pause.async_wait(then(&State::await_client, listener));
  }

  void admit_client(Listener& listener) {
    if (connections_.size() >= limits_.connections && !evict_one()) {
      pause(listener, kWaitForPlace);
      return;
    }
    auto accepted = accept_from(listener.socket.native_handle());
    if (accepted) {
      accept_is_failing_ = false;
      connections_.push_back(
          std::make_shared<Connection>(io_, *std::move(accepted), limits_, *this));
      connections_.back()->start(access_.tls);
    } else if (const Error& error = accepted.error();
               error.code != EAGAIN && error.code != ECONNABORTED) {
      const bool made_way = error.reason == Reason::kFdLimit && evict_one();
      if (!made_way) {
        if (!std::exchange(accept_is_failing_, true)) spdlog::warn("{}", describe(error));
        pause(listener, connections_.empty() ? kWaitAfterFailure : kWaitForPlace);
        return;
      }
    }
    await_client(listener);
  }

  bool evict_one() {
    std::vector<Occupant> occupants;
    for (const auto& connection : connections_) occupants.push_back(connection->occupant());
    const auto chosen = choose_eviction(occupants, std::chrono::steady_clock::now());
    if (chosen) connections_[*chosen]->close();
    return chosen.has_value();
  }

  void on_request(Request request, const std::shared_ptr<Connection>& connection) override {
    if (!access_.rate_limit.admits(std::chrono::steady_clock::now().time_since_epoch(),
                                   rate_owed_)) {
      connection->respond(text_response(429, "There are more requests than rate_limit allows."));
      return;
    }
    if (access_.users.empty()) {
      routes_.answer(request, connection);
      return;
    }
    // Made on first use: without passwords there is no thread for them.
    if (!passwords_) passwords_ = std::make_shared<PasswordChecker>(io_);
    const std::string authorization = std::exchange(request.authorization, {});
    auto done = [this, request = std::move(request),
                 weak = std::weak_ptr{connection}](bool accepted) {
      const auto client = weak.lock();
      if (!client) return;
      if (accepted) {
        routes_.answer(request, client);
      } else {
        // Not even the name is logged: people type passwords there.
        spdlog::debug("refused a request from {}: no valid user and password", client->peer());
        client->respond(unauthorized());
      }
    };
    passwords_->check(access_.users, authorization,
                      {connection->peer(), connection, std::move(done)});
  }

  void on_closed(const Connection& connection) override {
    std::erase_if(connections_, [&](const auto& open) { return open.get() == &connection; });
  }

  const Headers& site_headers() const override { return access_.headers; }

  asio::io_context& io_;
  HttpLimits limits_;
  std::string config_file_;
  WebAccess access_;
  Duration rate_owed_{};
  Routes routes_;
  std::shared_ptr<PasswordChecker> passwords_;
  std::list<Listener> listeners_;
  std::vector<std::string> addresses_;
  std::vector<std::shared_ptr<Connection>> connections_;
  bool accept_is_failing_ = false;
};

Result<void> check_http_settings(const HttpSettings& settings) {
  for (const std::string& address : settings.listen_addresses) {
    if (const auto parsed = parse_listen_address(address); !parsed) return parsed.error();
  }
  const auto access = load_web_access(settings.web_config_file);
  if (!access) return access.error();
  for (const std::string& warning : (*access)->warnings) spdlog::warn("{}", warning);
  return check_telemetry_path(settings.telemetry_path);
}

Result<std::unique_ptr<HttpServer>> HttpServer::start(asio::io_context& io, HttpSettings settings,
                                                      MetricsProvider& provider) {
  if (const auto path = check_telemetry_path(settings.telemetry_path); !path) return path.error();
  auto state = std::make_shared<State>(io, settings, provider);
  const auto access = load_web_access(settings.web_config_file);
  if (!access) return access.error();
  if (const auto adopted = state->adopt(**access); !adopted) return adopted.error();

  for (const std::string& address : settings.listen_addresses) {
    auto socket = listen_on(address);
    if (!socket) return socket.error();
    settings.listening_sockets.push_back(*std::move(socket));
  }
  if (settings.listening_sockets.empty()) return invalid("there is no address to listen on");
  for (UniqueFd& socket : settings.listening_sockets) {
    if (const auto added = state->listen(std::move(socket)); !added) return added.error();
  }
  return std::unique_ptr<HttpServer>{new HttpServer{std::move(state)}};
}

HttpServer::HttpServer(std::shared_ptr<State> state) : state_(std::move(state)) {}
HttpServer::~HttpServer() = default;

std::vector<std::string> HttpServer::addresses() const { return state_->addresses(); }
bool HttpServer::uses_tls() const { return state_->uses_tls(); }
Result<void> HttpServer::adopt(const WebAccess& access) { return state_->adopt(access); }
void HttpServer::renew_certificate(const WebAccess& access) { state_->renew_certificate(access); }

}  // namespace pmu
