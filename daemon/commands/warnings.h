#pragma once

#include <set>
#include <string>
#include <vector>

#include "collectors/model/health.h"

namespace pmu {

/// What a measuring command has to tell its user, each thing once.
class Warnings {
 public:
  void add(const std::string& warning);
  /// Warns if a collector's values so far are estimates, or may lack a stretch of time.
  void add_doubts(const Health& health);
  /// Logs those that are new since the last call.
  void log();

 private:
  std::set<std::string> said_;
  std::vector<std::string> new_;
};

}  // namespace pmu
