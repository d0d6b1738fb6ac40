#include "daemon/schedule/replanner.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <mutex>
#include <optional>
#include <vector>

#include "daemon/process/worker.h"

namespace pmu {
namespace {

constexpr Duration kLookEvery = std::chrono::seconds{10};
constexpr Duration kCheckProgressEvery = std::chrono::milliseconds{500};

/// What the plan in force was made from. An attempt works on a copy, so a failed one leaves no
/// trace.
struct Basis {
  std::shared_ptr<const Surveyor> origin;  // It owns the host, whose files `surveyor` holds open.
  Surveyor surveyor;
  std::shared_ptr<const Settings> settings;  // Null before the first plan.
  Fingerprint fingerprint;
};

/// Nothing if the plan in force still holds.
using Outcome = Result<std::optional<PlannedMachine>>;

Outcome plan_with(const Result<Settings>& settings, Basis& basis) {
  if (!settings) return settings.error();
  basis.settings = std::make_shared<const Settings>(*settings);
  // It is taken first, so that a change during the survey is seen at the next look.
  basis.fingerprint = basis.surveyor.fingerprint(*settings);
  auto planned_machine = basis.surveyor.plan_machine(*settings);
  if (!planned_machine) return planned_machine.error();
  return std::optional{*std::move(planned_machine)};
}

Outcome follow_machine(Basis& basis, bool may_read_files) {
  const Settings& settings = *basis.settings;
  const Fingerprint before = std::exchange(basis.fingerprint, basis.surveyor.fingerprint(settings));
  if (basis.fingerprint == before) return std::optional<PlannedMachine>{};
  const bool hardware_changed = basis.fingerprint.hardware != before.hardware;
  if (!hardware_changed && basis.fingerprint.retests == before.retests) {
    spdlog::debug("workloads have changed, so their collectors have a new plan");
    return std::optional{basis.surveyor.follow_workloads(settings)};
  }
  auto planned_machine = basis.surveyor.follow(settings, hardware_changed && may_read_files);
  if (!planned_machine) return planned_machine.error();
  if (hardware_changed) spdlog::info("the machine has changed, so there is a new plan");
  return std::optional{*std::move(planned_machine)};
}

/// Lets a thread that may be abandoned answer on the io_context, for as long as that is wanted.
class ReturnPath {
 public:
  explicit ReturnPath(boost::asio::io_context& io) : io_(&io) {}

  void post(std::function<void()> answer) {
    const std::scoped_lock lock{mutex_};
    if (io_ != nullptr) boost::asio::post(*io_, std::move(answer));
  }

  void cut() {
    const std::scoped_lock lock{mutex_};
    io_ = nullptr;
  }

 private:
  std::mutex mutex_;
  boost::asio::io_context* io_;
};

}  // namespace

class Replanner::State : public std::enable_shared_from_this<State> {
 public:
  State(boost::asio::io_context& io, const std::shared_ptr<const Surveyor>& surveyor,
        std::function<void(PlannedMachine)> planned)
      : io_(io),
        planned_(std::move(planned)),
        basis_(std::make_shared<Basis>(Basis{surveyor, *surveyor})) {}

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (attempt_) attempt_->cut();
  }

  void reload(Reload reload) {
    waiting_reload_ = std::move(reload);
    start_next();
  }

  void look() {
    wants_a_look_ = true;
    start_next();
  }

 private:
  void start_next() {
    if (attempt_) return;
    reload_ = std::exchange(waiting_reload_, std::nullopt);
    if (reload_) {
      start([load = reload_->load](Basis& basis) { return plan_with(load(), basis); });
    } else if (basis_->settings && std::exchange(wants_a_look_, false)) {
      // The first look to block may have met a user's file. A second one met the kernel's.
      std::erase_if(blocked_looks_, [](const auto& attempt) { return attempt.expired(); });
      if (blocked_looks_.size() >= 2) return look_later();
      start([may_read = !was_blocked_](Basis& basis) { return follow_machine(basis, may_read); });
    }
  }

  void start(std::function<Outcome(Basis&)> job) {
    attempt_ = std::make_shared<ReturnPath>(io_);
    worker_->post([job = std::move(job), basis = std::make_shared<Basis>(*basis_),
                   attempt = attempt_, weak = weak_from_this()] {
      attempt->post([outcome = std::make_shared<Outcome>(job(*basis)), basis, attempt, weak] {
        const auto self = weak.lock();
        if (self && self->attempt_ == attempt) self->finish(std::move(*outcome), basis);
      });
    });
    // The first plan may wait for its files, as there is no other to go on with.
    if (basis_->settings) check_progress(Duration::min(), Duration::zero());
  }

  /// A large plan takes long too, but unlike a blocked read it uses the CPU.
  void check_progress(Duration cpu_time, Duration blocked_for) {
    timer_.expires_after(kCheckProgressEvery);
    timer_.async_wait([=, weak = weak_from_this(), attempt = attempt_](const auto& cancelled) {
      const auto self = weak.lock();
      if (cancelled || !self || self->attempt_ != attempt) return;
      const Duration used = self->worker_->cpu_time();
      const Duration blocked = used == cpu_time ? blocked_for + kCheckProgressEvery : Duration{};
      if (blocked < kLongestBlock) return self->check_progress(used, blocked);
      self->abandon();
    });
  }

  void abandon() {
    attempt_->cut();
    worker_->finish(Duration::zero());
    worker_ = std::make_unique<Worker>();
    was_blocked_ = true;
    if (!reload_) blocked_looks_.emplace_back(attempt_);
    finish(Error{Reason::kTimeout,
                 fmt::format("reading the files has been blocked for {:g} s",
                             to_seconds(kLongestBlock)),
                 "look for a FIFO or a hung mount among those that the configuration names"},
           nullptr);
  }

  void finish(Outcome outcome, std::shared_ptr<Basis> basis) {
    attempt_.reset();
    Result<void> result = outcome ? Result<void>{} : outcome.error();
    if (result && reload_) result = reload_->commit();
    if (result) {
      basis_ = std::move(basis);
      logged_failure_.clear();
      if (reload_) was_blocked_ = false;
      if (*outcome) planned_(**std::move(outcome));
    }
    if (reload_) {
      reload_->done(result);
    } else if (!result) {
      log_failure(describe(result.error()));
    }
    look_later();
    start_next();
  }

  void log_failure(const std::string& failure) {
    if (std::exchange(logged_failure_, failure) == failure) return;
    spdlog::error("the machine has changed, and no new plan can be made: {}", failure);
  }

  /// A failed reload has not looked at the machine, so it must not put off the next look.
  void look_later() {
    if (!reload_) look_at_ = std::chrono::steady_clock::now() + kLookEvery;
    timer_.expires_at(look_at_);
    timer_.async_wait([weak = weak_from_this()](const boost::system::error_code& cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->look();
    });
  }

  boost::asio::io_context& io_;
  std::function<void(PlannedMachine)> planned_;
  std::shared_ptr<const Basis> basis_;
  std::unique_ptr<Worker> worker_ = std::make_unique<Worker>();
  boost::asio::steady_timer timer_{io_};  // Checks on an attempt, or else waits for the next look.
  std::chrono::steady_clock::time_point look_at_ = std::chrono::steady_clock::now() + kLookEvery;
  std::shared_ptr<ReturnPath> attempt_;  // Null between attempts.
  std::optional<Reload> reload_;         // Nothing if the attempt is a look.
  std::optional<Reload> waiting_reload_;
  std::vector<std::weak_ptr<ReturnPath>> blocked_looks_;  // Each lives as long as its thread.
  bool wants_a_look_ = false;
  bool was_blocked_ = false;  // Then looks leave the user's files alone until a good reload.
  std::string logged_failure_;
};

Replanner::Replanner(boost::asio::io_context& io, const std::shared_ptr<const Surveyor>& surveyor,
                     std::function<void(PlannedMachine)> planned)
    : io_(io), state_(std::make_shared<State>(io, surveyor, std::move(planned))) {}

Replanner::~Replanner() = default;

void Replanner::reload(Reload reload) { state_->reload(std::move(reload)); }

void Replanner::look() {
  boost::asio::post(io_, [weak = std::weak_ptr{state_}] {
    if (const auto state = weak.lock()) state->look();
  });
}

}  // namespace pmu
