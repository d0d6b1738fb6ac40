#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <list>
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

  /// Hands the jobs that wait to a new thread. The old one ends once its present job does.
  void replace_thread();
  /// It rises with each job, so it shows progress.
  std::uint64_t jobs_done() const { return progress_->jobs_done; }

  /// It stands still while the thread is blocked.
  Duration cpu_time();

  /// Has the thread end after the jobs that it already has. Destruction waits for that for as long
  /// as `patience`, counted from the first call.
  void finish(Duration patience = std::chrono::seconds{1});

  /// Once all workers are destroyed, this tells whether a thread was abandoned and still runs.
  static bool any_runs();

 private:
  struct Progress {
    std::atomic<std::uint64_t> jobs_done = 0;
    std::atomic<std::uint64_t> newest_thread = 0;
  };
  struct Thread {
    std::future<void> ended;
    std::thread thread;
  };

  std::shared_ptr<boost::asio::io_context> io_;
  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::list<Thread> threads_;  // The newest is last.
  std::optional<std::chrono::steady_clock::time_point> give_up_at_;
};

}  // namespace pmu
