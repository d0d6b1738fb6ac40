#pragma once

#include <array>
#include <string_view>

namespace pmu::test {

/// How many of the groups that LIKWID ships for a processor have only names that we know.
struct LikwidCount {
  std::string_view names;   ///< The file in config/likwid.
  std::string_view folder;  ///< Of the groups that were counted.
  int known = 0;
  int all = 0;
};

inline constexpr auto kLikwidCounts =
    std::to_array<LikwidCount>({{"haswell-ep", "haswellEP", 30, 30},
                                {"broadwell-ep", "broadwellEP", 28, 28},
                                {"skylake-sp", "skylakeX", 25, 25},
                                {"cascadelake-sp", "CLX", 26, 26},
                                {"icelake-sp", "ICX", 21, 21},
                                {"sapphirerapids", "SPR", 26, 27},
                                {"emeraldrapids", "SPR", 24, 27},
                                {"graniterapids", "GNR", 20, 22},
                                {"zen3", "zen3", 18, 18},
                                {"zen4", "zen4", 17, 17},
                                {"zen5", "zen5", 14, 15}});

}  // namespace pmu::test
