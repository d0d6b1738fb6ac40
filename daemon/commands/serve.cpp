#include "daemon/commands/serve.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <malloc.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <mutex>

#include "collectors/base/text.h"
#include "daemon/config/logging.h"
#include "daemon/http/http_server.h"
#include "daemon/process/signals.h"
#include "daemon/schedule/certificate_watcher.h"
#include "daemon/schedule/replanner.h"
#include "daemon/schedule/scheduler.h"
#include "daemon/schedule/yield_watcher.h"
#include "daemon/service/service_reporter.h"
#include "daemon/service/systemd_protocol.h"

namespace pmu {
namespace {

/// What a reload has read, beside the settings of the collectors.
struct ReloadedFiles {
  std::mutex mutex;  // A thread that was given up can still wake and write.
  std::shared_ptr<const WebAccess> access;
  LogConfig log;
  HistoryConfig history;
  bool web_changed = false;
};

Result<Settings> read_files(const ConfigFlags& flags, const Config& at_start,
                            ReloadedFiles& files) {
  const auto access = load_web_access(at_start.web.config_file);
  if (!access) return access.error();
  std::unique_lock lock{files.mutex};
  files.access = *access;
  lock.unlock();

  auto config = load_config(flags);
  if (!config) return config.error();
  if (wants_direct_access(config->settings) && !wants_direct_access(at_start.settings)) {
    return Error{Reason::kInvalid, "direct access is set up only at the start", "restart"};
  }
  lock.lock();
  files.log = config->log;
  files.history = config->history;
  files.web_changed = config->web != at_start.web;
  return std::move(config->settings);
}

Result<HttpSettings> http_settings(const WebConfig& web, bool systemd_socket) {
  HttpSettings settings{.telemetry_path = web.telemetry_path, .web_config_file = web.config_file};
  if (!systemd_socket) {
    settings.listen_addresses = web.listen_addresses;
    return settings;
  }
  auto sockets = take_activated_sockets();
  if (!sockets) return sockets.error();
  settings.listening_sockets = *std::move(sockets);
  return settings;
}

class Daemon {
 public:
  Daemon(const std::shared_ptr<Session>& session, const Options& options)
      : session_(session),
        flags_(options.config),
        yield_file_(options.yield.file),
        replanner_(io_, share(session, session->surveyor()),
                   [this](PlannedMachine planned_machine) { adopt(std::move(planned_machine)); }),
        scheduler_(io_, {share(session, session->host()), share(session, session->sources())},
                   session->replays(), [this] { replanner_.look(); }) {}

  /// Gives the exit status.
  Result<int> run(HttpSettings http) {
    auto server = HttpServer::start(io_, std::move(http), scheduler_);
    if (!server) return server.error();
    server_ = *std::move(server);
    watch_certificate();
    scheduler_.history()->configure(session_->config().history);

    // SIGQUIT is what systemd's watchdog sends when this thread hangs, so it must need no handler.
    for (const int signal : kStopSignals) {
      if (signal == SIGHUP || (signal != SIGQUIT && is_heeded(signal))) signals_.add(signal);
    }
    signals_.add(SIGCHLD);
    admit_hangups();
    await_signal();
    replanner_.reload(
        {.load = [session = session_] { return Result<Settings>{session->settings()}; },
         .done = [this](const Result<void>& planned) { finish_start(planned); }});
    if (!session_->opener_died()) io_.run();
    if (session_->opener_died()) {
      return Error{Reason::kReadFailed, "the opener has died, and its capabilities with it",
                   "restart pmu-exporter"};
    }
    return ending_;
  }

 private:
  void adopt(PlannedMachine planned_machine) {
    if (!std::exchange(has_a_plan_, true)) {
      spdlog::info("pmu-exporter {} on {}{}", PMU_VERSION, planned_machine.survey.platform.name,
                   session_->replays() ? ", replayed from a recording" : "");
      if (!session_->replays()) yield_watcher_.emplace(io_, yield_file_, scheduler_);
    }
    scheduler_.reconcile(std::move(planned_machine));
  }

  void watch_certificate() {
    if (certificate_watcher_) return certificate_watcher_->forget_reading();
    if (server_->uses_tls())
      certificate_watcher_.emplace(io_, session_->config().web.config_file, *server_);
  }

  void finish_start(const Result<void>& planned) {
    if (!planned) return stop(planned.error());
    ::malloc_trim(0);  // The allocator would keep the memory of the parsed files for ever.
    const std::string addresses = join(server_->addresses(), " and ");
    spdlog::info("listening on {}{}", addresses, server_->uses_tls() ? " with TLS" : "");
    service_.started("Listening on " + addresses);
  }

  void stop(Result<int> ending) {
    ending_ = std::move(ending);
    io_.stop();
  }

  void await_signal() {
    signals_.async_wait([this](const boost::system::error_code& cancelled, int signal) {
      if (cancelled) return;
      if (signal == SIGHUP) reload();
      if (signal == SIGHUP || (signal == SIGCHLD && !session_->opener_died())) {
        return await_signal();
      }
      spdlog::info("stopping");
      service_.stopping();
      stop(status_after(signal));
    });
  }

  void reload() {
    if (has_a_plan_) service_.reloading();
    const auto files = std::make_shared<ReloadedFiles>();
    replanner_.reload(
        {.load = [flags = flags_, session = session_,
                  files] { return read_files(flags, session->config(), *files); },
         .commit = [this, files] { return commit(*files); },
         .done = [this, files](const Result<void>& result) { finish_reload(result, *files); }});
  }

  Result<void> commit(const ReloadedFiles& files) {
    if (auto adopted = server_->adopt(*files.access); !adopted) return adopted;
    watch_certificate();
    configure_logging(files.log);
    scheduler_.history()->configure(files.history);
    if (files.web_changed) spdlog::warn("changes under `web` take effect at a restart");
    return {};
  }

  void finish_reload(const Result<void>& result, ReloadedFiles& files) {
    scheduler_.set_reloaded_well(static_cast<bool>(result));
    service_.reloaded(static_cast<bool>(result));
    if (result) return spdlog::info("reloaded");
    // The certificate is renewed even beside a broken configuration, or it would expire.
    const std::scoped_lock lock{files.mutex};
    if (files.access) server_->renew_certificate(*files.access);
    spdlog::error("reload failed, so the old settings stay: {}", describe(result.error()));
  }

  std::shared_ptr<Session> session_;
  ConfigFlags flags_;
  std::string yield_file_;
  boost::asio::io_context io_{1};
  boost::asio::signal_set signals_{io_};  // It outlives the collectors, so no signal cuts them off.
  Replanner replanner_;
  Scheduler scheduler_;
  std::optional<YieldWatcher> yield_watcher_;
  ServiceReporter service_{io_,
                           {.ready = [this] { return scheduler_.ready(); },
                            .works = [this](Duration limit) { return scheduler_.works(limit); }}};
  std::unique_ptr<HttpServer> server_;
  std::optional<CertificateWatcher> certificate_watcher_;
  bool has_a_plan_ = false;
  Result<int> ending_ = 0;
};

}  // namespace

Result<int> serve(const std::shared_ptr<Session>& session, const Options& options) {
  auto http = http_settings(session->config().web, options.systemd_socket);
  if (!http) return http.error();
  auto status = Daemon{session, options}.run(*std::move(http));
  // Asio has put the default actions back, and a second request to stop is no failure.
  for (const int late : {SIGTERM, SIGINT, SIGHUP}) std::signal(late, SIG_IGN);
  // A collector that is slow to close keeps the session alive, and a container ends with us.
  session->end_opener();
  return status;
}

}  // namespace pmu
