#pragma once

#include <vector>

#include "collectors/opener/engine/locators.h"

namespace pmu::direct {

struct SurveyedUnit {
  FoundUnit found;
  std::vector<LocatedBox> sites;  ///< None if the unit has a fault.
};

/// Finds a unit's boxes and tries whether they can be used, without writing to any.
SurveyedUnit survey_unit(Locator& locator, const Unit& unit);

}  // namespace pmu::direct
