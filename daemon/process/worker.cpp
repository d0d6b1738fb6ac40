#include "daemon/process/worker.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <pthread.h>

#include <atomic>
#include <ctime>
#include <utility>

namespace pmu {
namespace {

std::atomic<int> running_threads = 0;

void run_until_stopped(boost::asio::io_context& io) {
  const auto stays_when_idle = boost::asio::make_work_guard(io);
  io.run();
}

}  // namespace

bool Worker::any_runs() { return running_threads > 0; }

Worker::Worker() : io_(std::make_shared<boost::asio::io_context>(1)) {
  std::promise<void> ending;
  ended_ = ending.get_future();
  ++running_threads;
  thread_ = std::thread{[io = io_, ending = std::move(ending)]() mutable {
    run_until_stopped(*io);
    ending.set_value();
    io.reset();
    --running_threads;
  }};
}

Worker::~Worker() {
  finish();
  if (ended_.wait_until(*give_up_at_) == std::future_status::ready) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Worker::post(std::function<void()> job) const { boost::asio::post(*io_, std::move(job)); }

Duration Worker::cpu_time() {
  clockid_t clock{};
  timespec used{};
  if (::pthread_getcpuclockid(thread_.native_handle(), &clock) == 0) ::clock_gettime(clock, &used);
  return std::chrono::seconds{used.tv_sec} + Duration{used.tv_nsec};
}

void Worker::finish(Duration patience) {
  if (give_up_at_) return;
  give_up_at_ = std::chrono::steady_clock::now() + patience;
  post([&io = *io_] { io.stop(); });
}

}  // namespace pmu
