#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <thread>

#include "collectors/base/time.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

/// A thread that runs an io_context of its own. A handler may block for ever, and then the thread
/// is abandoned: so a handler must own all that it uses.
class Worker {
 public:
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Valid for as long as this object lives, and for as long as a handler runs.
  boost::asio::io_context& io() const { return *io_; }
  void post(std::function<void()> job) const;

  /// It stands still while the thread is blocked.
  Duration cpu_time();

  /// Has the thread end after the jobs that it already has. Destruction waits for that for as long
  /// as `patience`, counted from the first call.
  void finish(Duration patience = std::chrono::seconds{1});

  /// Once all workers are destroyed, this tells whether a thread was abandoned and still runs.
  static bool any_runs();

 private:
  std::shared_ptr<boost::asio::io_context> io_;
  std::future<void> ended_;
  std::thread thread_;
  std::optional<std::chrono::steady_clock::time_point> give_up_at_;
};

}  // namespace pmu
