#pragma once

#include "collectors/base/result.h"
#include "daemon/commands/options.h"

namespace pmu {

/// Gives the exit status. Call it before any thread is started.
Result<int> run_top(const Options& options, Config config);

}  // namespace pmu
