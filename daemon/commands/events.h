#pragma once

#include "collectors/survey/survey.h"
#include "daemon/commands/options.h"

namespace pmu {

/// The `events` command.
Result<void> print_events(Surveyor& surveyor, const Settings& settings,
                          const EventsOptions& options);

}  // namespace pmu
