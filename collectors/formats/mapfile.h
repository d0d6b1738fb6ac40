#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/machine.h"

namespace pmu {

inline constexpr std::size_t kMapfileSizeLimit = std::size_t{1} << 20;

struct MapfileRow {
  std::string path;  ///< Below the mapfile's folder: a folder in Linux, a file in Intel's tree.
  std::string core_pmu = "cpu";

  bool operator==(const MapfileRow&) const = default;
};

/// "GenuineIntel-6-55-7": the family in decimal, the model and the stepping in hexadecimal. On Arm
/// it is the main id register.
std::string mapfile_key(const Processor& processor);

/// Whether a mapfile's pattern stands for this processor. The stepping counts only if it has one.
Result<bool> matches_processor(std::string_view pattern, const Processor& processor);

/// Whether the `identifier` of some PMU matches a record's "Compat".
bool has_compatible_pmu(std::string_view pattern, const Processor& processor);

/// What a mapfile.csv lists for a processor: Linux's first match, or all of Intel's.
Result<std::vector<MapfileRow>> read_mapfile(std::string_view text, const std::string& file_name,
                                             const Processor& processor);

}  // namespace pmu
