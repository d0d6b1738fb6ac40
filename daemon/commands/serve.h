#pragma once

#include <memory>

#include "daemon/commands/session.h"

namespace pmu {

/// Serves until a signal stops it, and gives the exit status. SIGHUP reloads the configuration.
Result<int> serve(const std::shared_ptr<Session>& session, const Options& options);

}  // namespace pmu
