#include "daemon/schedule/yield_watcher.h"

#include <spdlog/spdlog.h>

#include <thread>

namespace pmu {
namespace {

using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;

// The kernel sends no event for a lock, but does for the open that comes before it. From then on we
// look often enough to release within a second.
constexpr Duration kLookWhileAlert = 500ms;
constexpr Duration kAlertFor = 10s;
constexpr Duration kLookSoon = 25ms;
constexpr Duration kLookForTheFile = 10s;
constexpr Duration kLookAnyway = 60s;
constexpr Duration kLookAgainAfter = 5ms;

}  // namespace

YieldWatcher::YieldWatcher(boost::asio::io_context& io, std::string path, Scheduler& scheduler)
    : io_(io), path_(std::move(path)), scheduler_(scheduler), timer_(io) {
  look();
}

bool YieldWatcher::is_held() {
  if (!lock_ || !lock_->is_at(path_)) {
    watch_.reset();
    lock_.reset();
    says_counting_ = false;
    auto opened = YieldLock::open_or_create(path_);
    if (!opened) {
      if (std::exchange(failure_logged_, true)) return false;
      spdlog::info("there is no yield lock: cannot {}; --yield.file can name another",
                   opened.error().message);
      return false;
    }
    failure_logged_ = false;
    lock_ = *std::move(opened);
    watch_ = OpenWatch::start(io_, path_, [this] {
      alert_until_ = Clock::now() + kAlertFor;
      if (timer_.expiry() > Clock::now() + kLookSoon) look_after(kLookSoon);
    });
  }
  if (!lock_->is_held()) return false;
  if (yielded_) return true;
  std::this_thread::sleep_for(kLookAgainAfter);  // It may have been another daemon, looking.
  return lock_->is_held();
}

void YieldWatcher::look() {
  if (const bool held = is_held(); std::exchange(yielded_, held) != held) {
    spdlog::info(held ? "the yield lock is held: releasing the programmable counters"
                      : "the yield lock is free: counting again");
    scheduler_.set_yielded(held);
  }
  const bool counting = !yielded_ || !scheduler_.has_released();
  if (lock_ && std::exchange(says_counting_, counting) != counting) lock_->set_counting(counting);

  look_after(time_to_next_look(yielded_ && counting));
}

Duration YieldWatcher::time_to_next_look(bool releasing) const {
  if (releasing) return kLookSoon;
  if (!lock_) return kLookForTheFile;
  const bool alert = yielded_ || !watch_ || watch_->seems_open() || Clock::now() < alert_until_;
  return alert ? kLookWhileAlert : kLookAnyway;
}

void YieldWatcher::look_after(Duration delay) {
  timer_.expires_after(delay);
  timer_.async_wait([this](const boost::system::error_code& cancelled) {
    if (!cancelled) look();
  });
}

}  // namespace pmu
