#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/event.h"

namespace pmu {

inline constexpr std::size_t kEventSizeLimit = 1024;

/// Reads an event in perf's syntax: "pmu/term=value,alias/", "name:u" or a raw code such as "r1a8".
/// A first item without "=" between the slashes is the alias. For a bare name, `pmu` is empty and
/// `alias` holds the name, for the caller to look up. `name` is the whole text, unless a `name=`
/// term gives another. The suffixes of Intel's metrics (":c1", ":SUP", ":opc=0x182"), and the
/// spellings of libpfm4 and Telegraf, are read too.
Result<Event> parse_event(std::string_view text);

/// Reads "term=value,flag". A term without a value is 1.
Result<std::vector<Term>> parse_terms(std::string_view text);

/// Cuts perf's "a,pmu/b,c=1/,{d,e}:u" at the commas between events. Each member of a group gets
/// its modifiers.
std::vector<std::string> split_event_list(std::string_view text);

}  // namespace pmu
