#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <string>

namespace pmu {

/// Whether the opener hands this file out: one of the few below `sysfs` that collectors read and
/// only root may open.
inline bool is_lent_file(const std::string& sysfs, const std::string& path) {
  constexpr std::array kLentFiles = {"/class/powercap/intel-rapl:*/energy_uj",
                                     "/firmware/dmi/entries/17-*/raw"};
  if (!path.starts_with(sysfs) || path.find('\0') != std::string::npos) return false;
  return std::ranges::any_of(kLentFiles, [&](const char* pattern) {
    return ::fnmatch(pattern, path.c_str() + sysfs.size(), FNM_PATHNAME) == 0;
  });
}

}  // namespace pmu
