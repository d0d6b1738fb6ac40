#include "collectors/opener/engine/freeze_watch.h"

#include <utility>

namespace pmu::direct {
namespace {

/// One look serves all the boxes that are read together.
constexpr Duration kLookLasts = std::chrono::milliseconds{100};

}  // namespace

FreezeWatch::FreezeWatch(std::optional<GlobalControl> control, BoxRegisters msrs, Host& host,
                         std::function<bool()> in_use)
    : control_(control), msrs_(std::move(msrs)), host_(host), in_use_(std::move(in_use)) {}

// Where the freeze bit cannot be read back, the uncore's clock tells, if anyone has enabled it.
bool FreezeWatch::is_frozen() {
  const auto& clock = control_->clock;
  if (!clock) return (msrs_.read(control_->at, 8).value_or(0) & control_->freeze) != 0;
  // A tool that took the clock and left it off may have left a freeze too, which nothing now shows.
  const bool enabled = (msrs_.read(clock->control, 8).value_or(0) & kFixedEnable) != 0;
  const bool was_enabled = std::exchange(clock_enabled_, enabled);
  if (!enabled) return was_enabled;
  const auto first = msrs_.read(clock->counter, 8);
  const auto second = msrs_.read(clock->counter, 8);
  return first && second && *first == *second;
}

bool FreezeWatch::lift() {
  if (in_use_()) return false;
  const auto value = msrs_.read(control_->at, 8);
  return value && msrs_.write(control_->at, 8, (*value & ~control_->freeze) | control_->unfreeze);
}

Result<void> FreezeWatch::check(Duration since) {
  if (control_ && host_.now() >= look_at_) {
    const bool frozen = is_frozen();
    const bool was_frozen = std::exchange(frozen_, frozen && !lift());
    if (frozen || was_frozen) frozen_until_ = host_.now();
    look_at_ = host_.now() + kLookLasts;
  }
  if (!frozen_ && frozen_until_ <= since) return {};
  return Error{Reason::kBusy, "dropped an interval in which another tool froze the socket's uncore",
               "counting resumes when no other tool has an uncore counter enabled"};
}

}  // namespace pmu::direct
