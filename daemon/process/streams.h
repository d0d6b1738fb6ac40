#pragma once

#include <string_view>

#include "collectors/base/result.h"

namespace pmu {

/// Call it before anything is opened. A standard stream that is closed gets a descriptor that
/// refuses writes, so that no counter or socket takes its number.
void reserve_standard_streams();

/// Waits for a slow reader, but gives up on a stalled one once a stop signal is pending. `name` is
/// for the message.
Result<void> write_all(int descriptor, std::string_view text, std::string_view name);

Result<void> write_standard_output(std::string_view text);
/// There is nowhere to report a failure of this.
void write_standard_error(std::string_view text);

}  // namespace pmu
