#pragma once

#include <boost/asio/steady_timer.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "daemon/process/worker.h"

namespace pmu {

/// The one thread on which all collectors read, so that one wake-up serves all that is due and no
/// two readers contend in the kernel. A read can block for ever in a driver. When a job holds the
/// others up, it keeps the thread, and they get a new one.
class ReaderThread {
 public:
  static constexpr Duration kPatience = std::chrono::milliseconds{100};

  /// Use it on the thread of `main`, which keeps watch.
  explicit ReaderThread(boost::asio::io_context& main);

  boost::asio::io_context& io() const { return worker_.io(); }

  /// Sees to it that no one job holds up those that were just posted for much over `patience`.
  void hurry(Duration patience = kPatience);
  /// Does the same without `main`, and blocks until `is_done` says so, or for a second at most.
  /// `is_done` may wait for as long as it is told. Destruction then waits no further for a stuck
  /// read.
  void finish(const std::function<bool(Duration)>& is_done);

 private:
  void look_after(Duration delay);
  void look();
  void replace_if_held_up();

  Worker worker_;
  boost::asio::steady_timer timer_;
  /// Set by a job that hurry() posts behind the others. It is null while nothing is urgent.
  std::shared_ptr<std::atomic<bool>> has_caught_up_;
  Duration patience_ = kPatience;
  std::uint64_t jobs_seen_ = 0;
  bool has_warned_ = false;
  // A timer that has already expired cannot be cancelled, so its handler checks this.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace pmu
