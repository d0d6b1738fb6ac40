#include "daemon/commands/warnings.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "collectors/base/text.h"

namespace pmu {

constexpr double kFullCoverage = 0.95;

void Warnings::add(const std::string& warning) {
  if (said_.insert(warning).second) new_.push_back(warning);
}

void Warnings::add_doubts(const Health& health) {
  if (health.running_seconds < kFullCoverage * health.enabled_seconds) {
    add("events take turns on the counters, so their values are estimates");
  }
  // A failure that lasts has its own warning, and leaves no value.
  if (health.up && health.errors > 0) add("a reading failed, so a count may be too low");
}

void Warnings::log() {
  for (const auto& warning : std::exchange(new_, {})) spdlog::warn("{}", printable(warning));
}

}  // namespace pmu
