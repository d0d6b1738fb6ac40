#include "daemon/schedule/runner.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <malloc.h>
#include <spdlog/spdlog.h>

#include <mutex>
#include <optional>
#include <vector>

#include "daemon/schedule/energy_limiter.h"

namespace pmu {

using Clock = std::chrono::steady_clock;
using Strand = boost::asio::strand<boost::asio::io_context::executor_type>;

class Runner::State : public std::enable_shared_from_this<State> {
 public:
  State(std::string name, Hardware hardware, boost::asio::io_context& io,
        std::function<void()> machine_changed, SampleSink sink, Retired predecessor)
      : name_(std::move(name)),
        hardware_(std::move(hardware)),
        strand_(io.get_executor()),
        sink_(std::move(sink)),
        machine_changed_(std::move(machine_changed)),
        predecessor_(std::move(predecessor)) {}

  void adopt(CollectorPlan plan) {
    // Only the newest plan waits, so a stuck collector does not collect them.
    const std::scoped_lock lock{mutex_};
    next_plan_ = std::move(plan);
    idle_ = false;
    wake();
  }

  void set_yielded(bool yielded) {
    const std::scoped_lock lock{mutex_};
    yielded_ = yielded;
    wake();
  }

  void call_energy_round() {
    const std::scoped_lock lock{mutex_};
    is_energy_round_ = true;
    wake();
  }

  void request(std::weak_ptr<const Listener> listener) {
    const std::scoped_lock lock{mutex_};
    std::erase_if(listeners_, [](const auto& waiting) { return waiting.expired(); });
    listeners_.push_back(std::move(listener));
    wake();
  }

  Report latest() const {
    const std::scoped_lock lock{mutex_};
    return latest_;
  }

  bool idle() const {
    const std::scoped_lock lock{mutex_};
    return idle_;
  }

  Duration busy_for() const {
    const std::scoped_lock lock{mutex_};
    return busy_since_ ? Clock::now() - *busy_since_ : Duration::zero();
  }

  Retired close(bool keeps_totals) {
    const std::scoped_lock lock{mutex_};
    machine_changed_ = {};
    listeners_.clear();
    next_plan_.reset();
    boost::asio::post(strand_, [self = shared_from_this(), keeps_totals] {
      self->timer_.reset();
      if (keeps_totals) {
        self->collector().adopt({});
      } else {
        self->collector_.reset();
      }
      self->is_closed_ = true;
      self->retired_.set_value(std::move(self->collector_));
    });
    return retired_.get_future();
  }

 private:
  void wake() {
    if (std::exchange(woken_, true)) return;
    boost::asio::post(strand_, [self = shared_from_this()] { self->work(); });
  }

  /// A predecessor that is stuck in a read holds up only this collector.
  Collector& collector() {
    if (!collector_ && predecessor_.valid()) collector_ = predecessor_.get();
    if (!collector_) collector_ = std::make_unique<Collector>(*hardware_.host, *hardware_.sources);
    return *collector_;
  }

  void work() {
    if (is_closed_) return;
    std::unique_lock lock{mutex_};
    woken_ = false;
    busy_since_ = Clock::now();
    auto plan = std::exchange(next_plan_, std::nullopt);
    const bool yielded = yielded_;
    const bool is_energy_round = std::exchange(is_energy_round_, false);
    const bool latest_yielded = latest_.yielded;
    // A scrape that asks from here on waits for the next reading: this one may be too old for it.
    const auto listeners = std::exchange(listeners_, {});
    lock.unlock();

    const bool is_news = plan || is_energy_round || !listeners.empty() || yielded != latest_yielded;
    collector().set_yielded(yielded);
    if (plan) adopt_here(*std::move(plan));
    const auto due = collector().next_due();
    const Duration read_before = collector().read_at();
    if (due && *due <= hardware_.host->now()) collector().on_timer();
    sample_if_due();
    const bool has_read = collector().read_at() != read_before;
    if (!has_read && !listeners.empty() && !collector().plan().reads_energy())
      collector().refresh();
    set_timer();
    const Health& health = collector().health();
    if (is_news || !health.up || logged_ != std::pair{health.up, health.status.reason}) {
      return publish(listeners, yielded, is_energy_round);
    }
    // Nobody waits for this sample, and the next scrape asks for a fresh report anyway.
    lock.lock();
    busy_since_.reset();
  }

  void sample_if_due() {
    const auto due = collector().next_sample();
    if (!due || *due > hardware_.host->now()) return;
    if (const auto sample = collector().sample_for_history())
      sink_(collector().sample_interval(), *sample);
  }

  void adopt_here(CollectorPlan plan) {
    constexpr std::size_t kManySources = 1000;
    const bool is_large = plan.sources.size() > kManySources;
    collector().adopt(std::move(plan));
    // The allocator would keep the memory of the old plan, and of the planning, for ever.
    if (is_large) ::malloc_trim(0);
  }

  void publish(const std::vector<std::weak_ptr<const Listener>>& listeners, bool yielded,
               bool is_energy_round) {
    const Report report{limiter_.snapshot_of(collector(), is_energy_round, hardware_.host->now()),
                        collector().health(), yielded};
    if (collector().plan().enabled) log_change(report.health);
    const std::scoped_lock lock{mutex_};
    latest_ = report;
    busy_since_.reset();
    idle_ = !next_plan_ && !collector().next_due();
    if (!machine_changed_) return;  // The runner is closed, and whoever listened may be gone.
    if (collector().take_machine_changed()) machine_changed_();
    for (const auto& waiting : listeners) {
      if (const auto listener = waiting.lock()) (*listener)(report);
    }
  }

  void log_change(const Health& health) {
    const std::pair state{health.up, health.status.reason};
    if (std::exchange(logged_, state) == state) return;
    const Reason reason = health.status.reason;
    if (reason == Reason::kOk) {
      spdlog::info("collector {} is up", name_);
      return;
    }
    const bool is_normal = reason == Reason::kNotPresent || reason == Reason::kYielded ||
                           reason == Reason::kNotRecorded;
    spdlog::log(is_normal ? spdlog::level::info : spdlog::level::warn,
                "collector {} is {} ({}): {}", name_, health.up ? "partly up" : "down",
                to_string(reason), describe(health.status));
  }

  void set_timer() {
    // A scrape moves the next reading later. The timer then expires early, which costs less than
    // moving it each time.
    auto due = collector().next_due();
    if (due) due = std::min(*due, collector().next_sample().value_or(*due));
    if (!due || (expires_at_ && *expires_at_ <= *due) || !make_timer()) return;
    expires_at_ = due;
    timer_->expires_after(*due - hardware_.host->now());
    timer_->async_wait([weak = weak_from_this()](const boost::system::error_code& cancelled) {
      const auto self = weak.lock();
      if (cancelled || !self) return;
      self->expires_at_.reset();
      self->work();
    });
  }

  /// The first timer of an io_context takes three descriptors, and there may be none left.
  bool make_timer() {
    try {
      if (!timer_) timer_.emplace(strand_);
    } catch (const boost::system::system_error& error) {
      if (!std::exchange(timer_has_failed_, true)) {
        spdlog::warn("collector {} is read only for scrapes until it gets a timer: {}", name_,
                     error.code().message());
      }
    }
    return timer_.has_value();
  }

  const std::string name_;
  const Hardware hardware_;
  const Strand strand_;
  const SampleSink sink_;

  mutable std::mutex mutex_;
  std::function<void()> machine_changed_;
  std::optional<CollectorPlan> next_plan_;
  std::vector<std::weak_ptr<const Listener>> listeners_;
  Report latest_;
  std::optional<Clock::time_point> busy_since_;
  bool yielded_ = false;
  bool is_energy_round_ = false;
  bool woken_ = false;
  bool idle_ = false;

  // Only the strand uses the rest.
  Retired predecessor_;
  std::promise<std::unique_ptr<Collector>> retired_;
  std::unique_ptr<Collector> collector_;
  EnergyLimiter limiter_;
  std::optional<boost::asio::steady_timer::rebind_executor<Strand>::other> timer_;
  std::optional<Duration> expires_at_;  // On the host's clock.
  std::optional<std::pair<bool, Reason>> logged_;
  bool timer_has_failed_ = false;
  bool is_closed_ = false;
};

Runner::Runner(std::string name, boost::asio::io_context& io, Hardware hardware,
               std::function<void()> machine_changed, SampleSink sink, Retired predecessor)
    : state_(std::make_shared<State>(std::move(name), std::move(hardware), io,
                                     std::move(machine_changed), std::move(sink),
                                     std::move(predecessor))) {}

Runner::~Runner() {
  if (state_) close(false);
}

void Runner::adopt(CollectorPlan plan) { state_->adopt(std::move(plan)); }
void Runner::set_yielded(bool yielded) { state_->set_yielded(yielded); }
void Runner::call_energy_round() { state_->call_energy_round(); }

void Runner::request(std::weak_ptr<const Listener> listener) {
  state_->request(std::move(listener));
}

Report Runner::latest() const { return state_->latest(); }
bool Runner::idle() const { return state_->idle(); }
Duration Runner::busy_for() const { return state_->busy_for(); }

Runner::Retired Runner::close(bool keeps_totals) {
  return std::exchange(state_, nullptr)->close(keeps_totals);
}

}  // namespace pmu
