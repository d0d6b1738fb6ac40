#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/base/time.h"

namespace pmu {

/// Waits for the clock, for a request to stop, or for the end of the command that it runs. Make it
/// before any thread is started. From then on no stop signal ends the process by itself.
class Waiter {
 public:
  Waiter();
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  /// Ends a command that still runs, with SIGTERM.
  ~Waiter();

  Result<void> start(std::vector<std::string> command);
  /// Leaves the command to run on without us.
  void let_go() { child_ = 0; }

  /// The exit status, if it is time to stop.
  std::optional<int> wait(Duration longest);

 private:
  sigset_t signals_{};
  sigset_t former_{};
  pid_t child_ = 0;
  int stop_signal_ = 0;  // The latest that has come.
};

/// Deadlines are absolute. One that is missed by much is dropped, so no interval is a sliver.
Duration next_deadline(Duration last, Duration interval, Duration now);

}  // namespace pmu
