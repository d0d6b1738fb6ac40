#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/base/time.h"

namespace pmu {

inline constexpr std::uint64_t kLeastStoreBytes = 64 << 10;

/// The `history` section of the configuration.
struct HistoryConfig {
  bool enabled = true;
  Duration interval = std::chrono::seconds{1};
  std::string path;  ///< A folder. Without it, nothing is written.
  Duration keep = std::chrono::hours{48};
  std::uint64_t max_bytes = std::uint64_t{128} << 20;
  std::vector<std::string> add;  ///< Collectors of which every total and gauge is kept.

  bool operator==(const HistoryConfig&) const = default;
};

}  // namespace pmu
