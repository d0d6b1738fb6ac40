#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "collectors/opener/engine/claim.h"
#include "collectors/opener/engine/located_box.h"

// What to write where, to count some events on a box. Nothing here touches a register.
namespace pmu::direct {

struct Counter {
  Writable control;
  std::uint64_t enable = 0;  ///< The control counts if it has any of these bits.
  std::uint64_t count = 0;   ///< The offset of its count.
  int width = 0;
};

struct SharedFilter {
  Writable target;
  const Filter* rule = nullptr;
};

/// Every register of a box that may be written to count. The fixed counter, if any, comes last.
struct BoxCounters {
  std::vector<Counter> counters;
  std::vector<SharedFilter> filters;
};

BoxCounters counters_of(const Unit& unit, const LocatedBox& site);

/// What one counter is to do.
struct Setting {
  std::uint64_t control = 0;
  bool fixed = false;
  std::uint64_t own_filters = 0;  ///< The event's config1, where the counter has filters to itself.

  bool operator==(const Setting&) const = default;
};

struct BoxProgram {
  /// Events that are encoded alike share a setting, and so a counter.
  std::vector<Setting> settings;
  std::vector<std::uint32_t> allowed;    ///< For each setting, a bit for each counter that fits.
  std::vector<std::size_t> setting_of;   ///< For each event.
  std::map<int, std::uint64_t> filters;  ///< By position in BoxCounters::filters.
};

/// Refuses any bit that is not one of the unit's terms, so that no event can reset a counter or arm
/// an interrupt, and events that an empty box could not count together.
Result<BoxProgram> compile(const Unit& unit, const LocatedBox& site,
                           const std::vector<CounterSpec>& events);

/// Whether a counter with this control is known to depend on a filter.
bool reads_filter(const Filter& filter, std::uint64_t control);

}  // namespace pmu::direct
