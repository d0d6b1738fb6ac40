#pragma once

#include <cstdint>

#include "daemon/config/config.h"

namespace pmu {

/// Sends spdlog's default logger to standard error, one line a message whatever the message holds.
/// Call it first before any thread logs; later calls change the level and the format.
void configure_logging(const LogConfig& config);

/// While it lives, a thread of its own writes the log, so that a stalled reader holds up nobody.
class BackgroundLog {
 public:
  BackgroundLog();
  BackgroundLog(const BackgroundLog&) = delete;
  BackgroundLog& operator=(const BackgroundLog&) = delete;
  /// Waits up to a second for the last lines.
  ~BackgroundLog();
};

/// The lines that could not be written, or that found too many others waiting.
std::uint64_t lost_log_lines();

}  // namespace pmu
