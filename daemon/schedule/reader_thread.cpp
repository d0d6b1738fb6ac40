#include "daemon/schedule/reader_thread.h"

#include <spdlog/spdlog.h>

#include <system_error>
#include <utility>

namespace pmu {
namespace {

/// How often to look for a read that a timer began and that never ended.
constexpr Duration kWatchEvery = std::chrono::seconds{5};

}  // namespace

ReaderThread::ReaderThread(boost::asio::io_context& main) : timer_(main) {
  look_after(kWatchEvery);
}

void ReaderThread::hurry(Duration patience) {
  // Frequent scrapes must not put off for ever the look that frees them.
  const bool is_watching = has_caught_up_ && !*has_caught_up_ && patience_ <= patience;
  has_caught_up_ = std::make_shared<std::atomic<bool>>(false);
  worker_.post([flag = has_caught_up_] { *flag = true; });
  if (is_watching) return;
  patience_ = patience;
  jobs_seen_ = worker_.jobs_done();
  look_after(patience_);
}

void ReaderThread::look_after(Duration delay) {
  timer_.expires_after(delay);
  timer_.async_wait([this, alive = std::weak_ptr{alive_}](const auto& cancelled) {
    if (!cancelled && !alive.expired()) look();
  });
}

void ReaderThread::look() {
  if (has_caught_up_ && !*has_caught_up_) {
    replace_if_held_up();
    return look_after(patience_);
  }
  has_caught_up_.reset();
  const std::uint64_t done = worker_.jobs_done();
  // With no job done it is idle or stuck, and a job of our own tells which.
  if (std::exchange(jobs_seen_, done) == done) return hurry();
  look_after(kWatchEvery);
}

void ReaderThread::replace_if_held_up() {
  const std::uint64_t done = worker_.jobs_done();
  if (std::exchange(jobs_seen_, done) != done) return;
  try {
    worker_.replace_thread();
  } catch (const std::system_error& error) {
    if (std::exchange(has_warned_, true)) return;
    spdlog::warn("one collector holds up the others, and no thread can be started for them: {}",
                 error.code().message());
  }
}

void ReaderThread::finish(const std::function<bool(Duration)>& is_done) {
  const auto give_up_at = std::chrono::steady_clock::now() + std::chrono::seconds{1};
  jobs_seen_ = worker_.jobs_done();
  while (!is_done(kPatience)) {
    if (std::chrono::steady_clock::now() >= give_up_at) return worker_.finish(kPatience);
    replace_if_held_up();
  }
}

}  // namespace pmu
