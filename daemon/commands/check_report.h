#pragma once

#include <string>

#include "collectors/sources/source.h"
#include "collectors/survey/survey.h"

namespace pmu {

/// Runs the plan for a moment, and says what is measured, what that takes, and for the rest the
/// cause and the fix.
std::string check_report(Host& host, SourceOpener& sources, PlannedMachine planned_machine);

}  // namespace pmu
