#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "collectors/formats/yaml.h"
#include "collectors/model/quirks.h"

// The rules about events that platform files and register maps write in the same way.

namespace pmu {

inline constexpr int kMostCounters = 32;

/// A list of numbers and of ranges such as 0x10-0x1f.
std::vector<int> read_numbers(const Yaml& yaml);

/// For each event code that only some counters can count, a mask of those.
std::map<std::uint64_t, std::uint32_t> read_restricted(const Yaml& yaml);

/// Adds to the rules.
void read_quirks(const Yaml& yaml, std::vector<QuirkRule>& rules);

/// Those of config/quirks/linux.yaml.
const std::vector<QuirkRule>& builtin_quirks();

}  // namespace pmu
