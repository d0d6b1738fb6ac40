#include "daemon/schedule/worker.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace pmu {

/// Not an io_context, whose timer takes three system calls for each alarm where this takes one.
class Worker::Loop final : public Worker::Queue {
 public:
  void post(Job job) override {
    std::unique_lock lock{mutex_};
    jobs_.push_back(std::move(job));
    lock.unlock();
    posted_.notify_one();
  }

  void set_alarm(Duration delay, Job job) override {
    alarm_at_ = Clock::now() + delay;
    alarm_ = std::move(job);
  }

  void run() {
    while (const Job job = next()) job();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Job next() {
    std::unique_lock lock{mutex_};
    const auto has_a_job = [this] { return !jobs_.empty(); };
    if (!alarm_) {
      posted_.wait(lock, has_a_job);
    } else if (!posted_.wait_until(lock, alarm_at_, has_a_job)) {
      return std::exchange(alarm_, nullptr);
    }
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Job> jobs_;  // An empty one ends the loop.
  Clock::time_point alarm_at_;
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
