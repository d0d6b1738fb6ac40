#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collectors/model/event.h"
#include "collectors/model/pmu.h"

namespace pmu {

/// What the rules that match the PMU's family come to, for the terms that it has.
Quirks quirks_of(const Pmu& pmu, const std::vector<QuirkRule>& rules);

/// The bits of each config word that would have no effect: those of no field, and those of a filter
/// that this event does not use. The drivers clear them without an error.
std::array<std::uint64_t, 4> dropped_bits(const Encoding& encoding, const Pmu& pmu);

/// Whether the encoding is sound and yet would count another event, because it has bits in the
/// upper half of a control register of which the driver writes only the lower.
bool loses_upper_half(const Encoding& encoding, const Pmu& pmu);

/// Whether it is a cache lookup that selects no line state, and so would never count.
bool selects_no_state(const Encoding& encoding, const Pmu& pmu);

/// Sets to all ones each term that is zero, where zero would leave a former user's filter in place.
void open_unset_filters(const Pmu& pmu, Encoding& encoding);

}  // namespace pmu
