#include "daemon/commands/figure_feed.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>

#include "daemon/figures/figures.h"
#include "daemon/figures/figures_json.h"
#include "daemon/process/worker.h"
#include "daemon/schedule/replanner.h"
#include "daemon/schedule/scheduler.h"

namespace pmu {
namespace {

using SharedIo = std::shared_ptr<boost::asio::io_context>;

Result<Overview> fetch_overview(const DaemonUrl& url) {
  constexpr std::size_t kLargestAnswer = std::size_t{16} << 20;
  std::string body;
  const auto got =
      http_get(url, "/-/figures", std::chrono::seconds{5}, [&](std::string_view piece) {
        body += piece;
        return body.size() > kLargestAnswer ? invalid("the answer is over 16 MiB") : Result<void>{};
      });
  if (!got) return got.error();
  auto overview = parse_overview(body);
  return overview ? std::move(overview) : in_context(url.text(), overview.error());
}

class DaemonFeed final : public FigureFeed {
 public:
  DaemonFeed(SharedIo io, DaemonUrl url) : io_(std::move(io)), url_(std::move(url)) {}
  /// Quitting does not wait for a daemon that hangs.
  ~DaemonFeed() override { worker_.finish(std::chrono::milliseconds{50}); }

  void ask(Done done) override {
    worker_.post([io = io_, url = url_, done = std::move(done)] {
      boost::asio::post(*io, std::bind_front(done, fetch_overview(url)));
    });
  }

 private:
  SharedIo io_;
  DaemonUrl url_;
  Worker worker_;
};

class SessionFeed final : public FigureFeed {
 public:
  SessionFeed(SharedIo io, const std::shared_ptr<Session>& session, Settings settings,
              Duration window)
      : io_(std::move(io)),
        window_(window),
        replanner_(*io_, share(session, session->surveyor()),
                   [this](PlannedMachine planned) { scheduler_.reconcile(std::move(planned)); }),
        scheduler_(*io_, {share(session, session->host()), share(session, session->sources())},
                   session->replays(), [this] { replanner_.look(); }) {
    replanner_.reload({.load = [chosen = std::move(settings)] { return Result<Settings>{chosen}; },
                       .done =
                           [this](const Result<void>& planned) {
                             if (!planned) refusal_ = planned.error();
                             if (refusal_ && waiting_) waiting_(*refusal_);
                           }});
  }

  void ask(Done done) override {
    if (refusal_) return done(*refusal_);
    waiting_ = std::move(done);
    scheduler_.when_planned([this] {
      scheduler_.scrape(collectors_with_figures(scheduler_.states()), std::chrono::seconds{1},
                        [this, io = io_](Snapshots page) {
                          boost::asio::post(*io, [this, page = std::move(page)] { answer(page); });
                        });
    });
  }

 private:
  void answer(const Snapshots& page) {
    window_.add(page, std::chrono::steady_clock::now().time_since_epoch());
    std::exchange(waiting_, {})(make_overview(window_, scheduler_.states()));
  }

  SharedIo io_;
  RateWindow window_;
  Replanner replanner_;
  Scheduler scheduler_;
  std::optional<Error> refusal_;
  Done waiting_;
};

}  // namespace

std::unique_ptr<FigureFeed> feed_from_daemon(SharedIo io, DaemonUrl url) {
  return std::make_unique<DaemonFeed>(std::move(io), std::move(url));
}

std::unique_ptr<FigureFeed> feed_from_session(SharedIo io, const std::shared_ptr<Session>& session,
                                              Settings settings, Duration window) {
  return std::make_unique<SessionFeed>(std::move(io), session, std::move(settings), window);
}

}  // namespace pmu
