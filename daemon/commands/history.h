#pragma once

#include <optional>
#include <string_view>

#include "collectors/base/result.h"
#include "daemon/commands/options.h"
#include "daemon/history/block.h"

namespace pmu {

/// What /history takes, and also `now`, -15m, a local date and time, or 03:12. That is the latest
/// such time that is not after `latest`.
std::optional<Milliseconds> parse_typed_time(std::string_view text, Milliseconds now,
                                             Milliseconds latest);

/// The `history` command.
Result<void> print_history(const Options& options, const Config& config);

}  // namespace pmu
