#pragma once

#include <optional>
#include <string>

#include "collectors/formats/likwid_group.h"
#include "collectors/formats/likwid_names.h"
#include "collectors/sets/event_lookup.h"

namespace pmu {

/// What the name of a counter stands for.
struct LikwidPlace {
  std::string key;  ///< Its unit's: "MBOX#C".
  const LikwidUnit* unit = nullptr;
  std::optional<int> number;  ///< The kernel's number for its box, if its name has a box.
};

Result<LikwidPlace> find_likwid_counter(const std::string& name, const LikwidNames& names);

/// For a core event that is not in our list of LIKWID's names, the catalog's event that differs
/// from it only by "." for "_". Null if the name needs no such rule, or there is none.
const CatalogEvent* vendors_namesake(const LikwidEvent& line, const LikwidUnit& unit,
                                     const Catalog& catalog);

/// The event of one line of a group. An uncore name that is not LIKWID's own must be exactly a
/// catalog's: the two often spell different events alike, so a near match is refused.
Result<Event> translate_likwid_event(const LikwidEvent& line, const LikwidPlace& place,
                                     const EventLookup& lookup);

}  // namespace pmu
