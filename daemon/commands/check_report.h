#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/sources/source.h"
#include "collectors/survey/survey.h"

namespace pmu {

struct CollectorFinding {
  std::string name;
  std::string state;  ///< "ok", "partly measured", "not measured" or "off".
  Error status{Reason::kOk};
  std::size_t series = 0;
};

struct CheckReport {
  std::vector<CollectorFinding> collectors;
  std::string summary;  ///< Which collectors are in which state, and what they share.
  std::string details;  ///< What each measures and takes, and for the rest the cause and the fix.
};

/// Runs the plan for a moment. `hopeless` has the collectors that are off, and that would measure
/// nothing here if they were on, with the reason.
CheckReport check_report(Host& host, SourceOpener& sources, PlannedMachine planned_machine,
                         const std::map<std::string, Error>& hopeless);

/// A line of the report.
std::string report_row(std::string_view heading, std::string_view content);

}  // namespace pmu
