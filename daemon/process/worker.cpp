#include "daemon/process/worker.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <malloc.h>
#include <pthread.h>

#include <atomic>
#include <ctime>
#include <utility>

namespace pmu {
namespace {

std::atomic<int> running_threads = 0;

}  // namespace

bool Worker::any_runs() { return running_threads > 0; }

Worker::Worker() : io_(std::make_shared<boost::asio::io_context>()) {
  // With a heap for each thread, every new thread would leave the last one's half empty.
  [[maybe_unused]] static const int has_one_heap = ::mallopt(M_ARENA_MAX, 1);
  // Without work outstanding, the io_context would stop as soon as it is idle.
  io_->get_executor().on_work_started();
  replace_thread();
}

Worker::~Worker() {
  finish();
  for (auto& [ended, thread] : threads_) {
    if (ended.wait_until(*give_up_at_) == std::future_status::ready) {
      thread.join();
    } else {
      thread.detach();
    }
  }
}

void Worker::replace_thread() {
  std::erase_if(threads_, [](Thread& each) {
    if (each.ended.wait_for(Duration::zero()) != std::future_status::ready) return false;
    each.thread.join();
    return true;
  });
  std::promise<void> ending;
  auto ended = ending.get_future();
  const std::uint64_t number = progress_->newest_thread + 1;
  std::thread thread{
      [io = io_, progress = progress_, number, ending = std::move(ending)]() mutable {
        while (progress->newest_thread <= number && io->run_one() > 0) ++progress->jobs_done;
        ending.set_value();
        io.reset();
        --running_threads;
      }};
  // Only now that there is a new thread may the old one end.
  ++running_threads;
  progress_->newest_thread = number;
  threads_.push_back({std::move(ended), std::move(thread)});
}

void Worker::post(std::function<void()> job) const { boost::asio::post(*io_, std::move(job)); }

Duration Worker::cpu_time() {
  clockid_t clock{};
  timespec used{};
  if (::pthread_getcpuclockid(threads_.back().thread.native_handle(), &clock) == 0)
    ::clock_gettime(clock, &used);
  return std::chrono::seconds{used.tv_sec} + Duration{used.tv_nsec};
}

void Worker::finish(Duration patience) {
  if (give_up_at_) return;
  give_up_at_ = std::chrono::steady_clock::now() + patience;
  post([&io = *io_] { io.stop(); });
}

}  // namespace pmu
