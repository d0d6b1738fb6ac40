#pragma once

#include "daemon/commands/session.h"

namespace pmu {

/// Validates the configuration, counts for a moment, and prints what came of it. Only a bad
/// configuration is an error.
Result<int> check(Session& session, const Options& options);

}  // namespace pmu
