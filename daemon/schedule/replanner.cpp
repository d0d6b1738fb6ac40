#include "daemon/schedule/replanner.h"

#include <spdlog/spdlog.h>

#include <atomic>
#include <mutex>

namespace pmu {
namespace {

constexpr Duration kLookEvery = std::chrono::seconds{10};

}  // namespace

class Replanner::State : public std::enable_shared_from_this<State> {
 public:
  State(std::shared_ptr<Surveyor> surveyor, Worker::Queue& queue, Listener listener)
      : surveyor_(std::move(surveyor)), queue_(queue), listener_(std::move(listener)) {}

  Result<Prospect> plan(Settings settings) {
    // Taken first, so that a change during the survey is seen at the next look.
    Fingerprint fingerprint = surveyor_->fingerprint(settings);
    auto prospect = surveyor_->prospect(settings);
    if (!prospect) return prospect;
    settings_ = std::move(settings);
    fingerprint_ = std::move(fingerprint);
    return prospect;
  }

  void look_later() {
    queue_.set_alarm(kLookEvery, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->look();
    });
  }

  void look_soon() {
    if (!look_posted_.exchange(true)) queue_.post([self = shared_from_this()] { self->look(); });
  }

  void reload(const SettingsLoader& load) {
    auto settings = load();
    auto prospect = settings ? plan(*std::move(settings)) : settings.error();
    const std::scoped_lock lock{mutex_};
    if (!listener_) return;
    if (!prospect) return listener_->reloaded(prospect.error());
    listener_->planned(*std::move(prospect));
    listener_->reloaded({});
  }

  void forget_listener() {
    const std::scoped_lock lock{mutex_};
    listener_.reset();
  }

 private:
  void look() {
    look_posted_ = false;
    look_later();
    Fingerprint fingerprint = surveyor_->fingerprint(settings_);
    if (fingerprint == fingerprint_) return;
    const bool hardware_changed = fingerprint.hardware != fingerprint_.hardware;
    auto prospect = surveyor_->follow(settings_, hardware_changed);
    if (!prospect) {
      const std::string failure = describe(prospect.error());
      if (std::exchange(logged_failure_, failure) == failure) return;
      spdlog::error("the machine has changed, and no new plan can be made: {}", failure);
      return;
    }
    fingerprint_ = std::move(fingerprint);
    logged_failure_.clear();
    if (hardware_changed) {
      spdlog::info("the machine has changed, so there is a new plan");
    } else {
      spdlog::debug(
          "workloads have changed or a self-test was tried again, so there is a new plan");
    }
    const std::scoped_lock lock{mutex_};
    if (listener_) listener_->planned(*std::move(prospect));
  }

  std::shared_ptr<Surveyor> surveyor_;
  Worker::Queue& queue_;
  Settings settings_;
  Fingerprint fingerprint_;
  std::string logged_failure_;
  std::atomic<bool> look_posted_ = false;
  std::mutex mutex_;
  std::optional<Listener> listener_;
};

Replanner::Replanner(std::shared_ptr<Surveyor> surveyor, Listener listener)
    : state_(std::make_shared<State>(std::move(surveyor), worker_.queue(), std::move(listener))) {}

Replanner::~Replanner() { finish(); }

Result<Prospect> Replanner::start(Settings settings) {
  auto prospect = state_->plan(std::move(settings));
  if (prospect) worker_.queue().post([state = state_] { state->look_later(); });
  return prospect;
}

void Replanner::reload(SettingsLoader load) {
  worker_.queue().post([state = state_, load = std::move(load)] { state->reload(load); });
}

void Replanner::look() { state_->look_soon(); }

void Replanner::finish() {
  state_->forget_listener();
  worker_.finish();
}

}  // namespace pmu
