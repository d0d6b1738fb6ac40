#pragma once

#include <functional>
#include <optional>

#include "collectors/host/host.h"
#include "collectors/opener/engine/box_registers.h"

namespace pmu::direct {

/// Notices that a tool has frozen all of a socket's uncore, as LIKWID does when it ends. No box's
/// control shows that, and every count would be a believable zero.
class FreezeWatch {
 public:
  /// `in_use` says whether another tool has a counter of this socket enabled.
  FreezeWatch(std::optional<GlobalControl> control, BoxRegisters msrs, Host& host,
              std::function<bool()> in_use);

  /// Fails if the socket is known to have been frozen after that time. A freeze that serves nobody
  /// is lifted.
  Result<void> check(Duration since);

 private:
  bool is_frozen();
  bool lift();

  std::optional<GlobalControl> control_;
  BoxRegisters msrs_;
  Host& host_;
  std::function<bool()> in_use_;
  Duration look_at_ = Duration::min();
  Duration frozen_until_ = Duration::min();
  bool frozen_ = false;
  bool clock_enabled_ = false;
};

}  // namespace pmu::direct
