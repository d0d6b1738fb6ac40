#pragma once

#include "daemon/commands/accel_options.h"
#include "daemon/commands/session.h"

namespace pmu {

/// Prints pcm-accel's tables until the last interval, or a signal, and gives the exit status.
Result<int> run_accel(Session& session, const AccelOptions& options);

}  // namespace pmu
