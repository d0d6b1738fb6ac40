#include "daemon/schedule/worker.h"

#include <semaphore.h>

#include <cerrno>
#include <ctime>
#include <deque>
#include <mutex>
#include <utility>

namespace pmu {

/// An alarm takes one system call here, two with a condition variable, and three in an io_context.
class Worker::Loop final : public Worker::Queue {
 public:
  Loop() { ::sem_init(&posted_, 0, 0); }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() override { ::sem_destroy(&posted_); }

  void post(Job job) override {
    std::unique_lock lock{mutex_};
    jobs_.push_back(std::move(job));
    lock.unlock();
    ::sem_post(&posted_);
  }

  void set_alarm(Duration delay, Job job) override {
    const Duration at = std::chrono::steady_clock::now().time_since_epoch() + delay;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(at);
    alarm_at_ = {seconds.count(), (at - seconds).count()};
    alarm_ = std::move(job);
  }

  void run() {
    while (const Job job = next()) job();
  }

 private:
  Job next() {
    while ((alarm_ ? ::sem_clockwait(&posted_, CLOCK_MONOTONIC, &alarm_at_)
                   : ::sem_wait(&posted_)) != 0) {
      if (errno == ETIMEDOUT) return std::exchange(alarm_, nullptr);
    }
    const std::scoped_lock lock{mutex_};
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  sem_t posted_{};        // Counts the jobs.
  std::deque<Job> jobs_;  // An empty one ends the loop.
  timespec alarm_at_{};
  Job alarm_;
};

Worker::Worker() : loop_(std::make_shared<Loop>()) {
  std::promise<void> ending;
  ended_ = ending.get_future();
  thread_ = std::thread{[loop = loop_, ending = std::move(ending)]() mutable {
    loop->run();
    ending.set_value();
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

Worker::Queue& Worker::queue() const { return *loop_; }

void Worker::finish() {
  if (give_up_at_) return;
  give_up_at_ = std::chrono::steady_clock::now() + std::chrono::seconds{1};
  loop_->post(nullptr);
}

}  // namespace pmu
