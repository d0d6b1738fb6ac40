#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "collectors/direct/counter_service.h"

namespace pmu::direct {

/// Keeps a socket's uncore clock enabled while it exists. Where a freeze of the socket cannot be
/// read back, FreezeWatch sees it only in that clock, which no collector need have asked for.
class FreezeWitness {
 public:
  FreezeWitness(std::shared_ptr<CounterService> service, const std::string& clock_box);
  FreezeWitness(const FreezeWitness&) = delete;
  FreezeWitness& operator=(const FreezeWitness&) = delete;
  ~FreezeWitness();

  /// Enables the clock again if another tool has had it. Any thread may call this, and often.
  void renew();

 private:
  std::shared_ptr<CounterService> service_;
  GroupSpec clock_;
  std::mutex mutex_;
  std::optional<GroupId> group_;
  std::chrono::steady_clock::time_point renew_at_;
};

}  // namespace pmu::direct
