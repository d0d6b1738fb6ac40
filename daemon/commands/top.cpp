#include "daemon/commands/top.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "daemon/commands/figure_feed.h"
#include "daemon/process/signals.h"
#include "daemon/process/streams.h"
#include "daemon/top/terminal.h"

namespace pmu {
namespace {

/// A recording has the groups of counters that were open, and another granularity may need others.
bool reads_the_same(Surveyor& surveyor, const Settings& one, const Settings& other) {
  const auto sources = [&](const Settings& settings) {
    std::vector<SourceSpec> all;
    const auto planned = surveyor.plan_machine(settings);
    if (!planned) return all;
    for (const CollectorPlan& plan : planned->plan.collectors)
      all.insert(all.end(), plan.sources.begin(), plan.sources.end());
    return all;
  };
  return sources(one) == sources(other);
}

/// Asks for each CPU and channel, unless the user has chosen otherwise.
Settings with_details(Session& session) {
  Settings settings = session.settings();
  for (const auto& [collector, granularity] :
       {std::pair{"core", "cpu"}, {"memory", "channel"}, {"memory", "controller"}}) {
    if (settings.collectors[collector].granularity) continue;
    Settings finer = settings;
    finer.collectors[collector].granularity = granularity;
    if (!session.replays() || reads_the_same(session.surveyor(), settings, finer))
      settings = std::move(finer);
  }
  return settings;
}

bool is_starting(const Overview& overview) {
  const auto is_to_come = [](const Figure& figure) {
    return std::isnan(figure.value) && figure.cause.empty();
  };
  return std::ranges::count(overview.collectors, "timeout", &CollectorRow::state) > 0 ||
         std::ranges::any_of(overview.places, [&](const Place& place) {
           return place.kind == "machine" && std::ranges::any_of(place.figures, is_to_come);
         });
}

class Top {
 public:
  Top(const TopOptions& options, bool has_unicode, std::string source)
      : interval_(from_seconds(options.interval)), screen_(std::move(source), has_unicode) {
    screen_.choose_view(std::ranges::find(kViews, options.view) - kViews.begin());
    for (const int signal : kStopSignals) {
      if (is_heeded(signal)) signals_.add(signal);
    }
  }

  const std::shared_ptr<boost::asio::io_context>& io() const { return io_; }

  Result<int> run(FigureFeed& feed, bool is_live) {
    feed_ = &feed;
    is_live_ = is_live;
    if (is_live) {
      // ncurses leaves alone the signals that already have a handler.
      signals_.add(SIGWINCH);
      signals_.add(SIGTSTP);
    }
    await_signal();
    ask();
    io_->run();
    input_.release();
    terminal_.reset();
    return ending_;
  }

 private:
  void stop(Result<int> ending) {
    ending_ = std::move(ending);
    io_->stop();
  }

  void ask() {
    timer_.expires_after(interval_);
    feed_->ask([this](Result<Overview> overview) { take(std::move(overview)); });
  }

  void take(Result<Overview> overview) {
    // Only once it has worked is a failure worth waiting out.
    if (!overview && !terminal_) return stop(overview.error());
    // A rate needs two readings, energy is read only once a second, and a large machine starts
    // slowly.
    const bool has_rates = overview && overview->seconds >= kShortestWindow &&
                           (!is_starting(*overview) || ++extra_updates_ > kMostExtraUpdates);
    screen_.update(std::move(overview));
    if (!is_live_ && has_rates) return stop(print());
    if (is_live_ && !terminal_) {
      auto terminal = Terminal::open();
      if (!terminal) return stop(terminal.error());
      terminal_ = *std::move(terminal);
      // Asio makes the descriptor non-blocking, which the shell would inherit. It need only wait.
      const int flags = ::fcntl(STDIN_FILENO, F_GETFL);
      input_.assign(STDIN_FILENO);
      await_keys();
      ::fcntl(STDIN_FILENO, F_SETFL, flags);
    }
    show();
    timer_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) ask();
    });
  }

  Result<int> print() const {
    const int width = terminal_width(STDOUT_FILENO);
    const auto written = write_standard_output(
        plain_text(screen_.draw_whole(width > 0 ? width : kPipesWidth, local_clock())));
    return written ? Result<int>{0} : written.error();
  }

  void show() {
    if (terminal_) terminal_->show(screen_, local_clock());
  }

  void await_keys() {
    input_.async_wait(boost::asio::posix::descriptor_base::wait_read,
                      [this](boost::system::error_code failed) {
                        if (failed || !Terminal::take_keys(screen_)) return stop(0);
                        show();
                        await_keys();
                      });
  }

  void await_signal() {
    signals_.async_wait([this](boost::system::error_code cancelled, int signal) {
      if (cancelled) return;
      if (signal != SIGWINCH && signal != SIGTSTP) return stop(status_after(signal));
      if (signal == SIGTSTP && terminal_) Terminal::suspend();
      show();
      await_signal();
    });
  }

  static constexpr double kShortestWindow = 1.5;
  static constexpr int kMostExtraUpdates = 4;
  static constexpr int kPipesWidth = 120;

  std::shared_ptr<boost::asio::io_context> io_ = std::make_shared<boost::asio::io_context>(1);
  boost::asio::signal_set signals_{*io_};
  boost::asio::steady_timer timer_{*io_};
  boost::asio::posix::stream_descriptor input_{*io_};
  Duration interval_;
  Screen screen_;
  FigureFeed* feed_ = nullptr;
  bool is_live_ = false;
  int extra_updates_ = 0;
  std::unique_ptr<Terminal> terminal_;
  Result<int> ending_ = 0;
};

}  // namespace

Result<int> run_top(const Options& options, Config config) {
  const bool has_unicode = adopt_users_locale();
  const bool is_live =
      !options.top.once && ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0;
  if (!options.top.url.empty()) {
    const auto url = parse_daemon_url(options.top.url);
    if (!url) return url.error();
    Top top{options.top, has_unicode, url->host};
    return top.run(*feed_from_daemon(top.io(), *url), is_live);
  }

  config.settings.sets.clear();  // No figure comes from them.
  auto& counts_workloads = config.settings.collectors["cgroup"].enabled;
  if (!counts_workloads && config.settings.default_collectors && options.replay.empty())
    counts_workloads = true;
  const auto session = Session::open(options, std::move(config));
  if (!session) return session.error();
  // The screen has every cause, and the log would write over it.
  spdlog::set_level(spdlog::level::off);
  Top top{options.top, has_unicode, "pmu-exporter"};
  const Duration window = from_seconds(std::max(3.0, 1.5 * options.top.interval));
  auto status =
      top.run(*feed_from_session(top.io(), *session, with_details(**session), window), is_live);
  spdlog::set_level(spdlog::level::err);
  (*session)->end_opener();
  return status;
}

}  // namespace pmu
