#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/model/plan.h"

namespace pmu {

struct CollectorState {
  std::string name;
  Reason reason = Reason::kOk;
  std::string message;
  std::string fix;
  /// Null if it has no series at all, for which the reason above then holds.
  std::shared_ptr<const std::vector<Omission>> omissions;
  std::shared_ptr<const std::vector<Omission>> never_counted;  ///< See Health.
};

}  // namespace pmu
