#include "daemon/commands/warnings.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "collectors/base/text.h"

namespace pmu {

void Warnings::add(const std::string& warning) {
  if (said_.insert(warning).second) new_.push_back(warning);
}

void Warnings::add_doubts(const Health& health) {
  if (health.is_multiplexed()) {
    add("events are multiplexed, so their values are estimates");
  }
  // A failure that lasts has its own warning, and leaves no value.
  if (health.up && health.errors > 0) add("a reading failed, so a count may be too low");
}

void Warnings::log() {
  for (const auto& warning : std::exchange(new_, {})) spdlog::warn("{}", printable(warning));
}

}  // namespace pmu
