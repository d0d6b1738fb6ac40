#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/host/host.h"

namespace pmu {

inline constexpr const char* kPciFolder = "/sys/bus/pci/devices";

}  // namespace pmu

/// Reading the small files that a kernel may or may not have. Each gives nothing for a file that is
/// missing, unreadable or malformed.
namespace pmu::sysfs {

inline constexpr const char* kCpus = "/sys/devices/system/cpu";

/// A file's value, less the blanks and the stray bytes around it.
std::string_view without_padding(std::string_view bytes);

std::optional<std::string> text(Host& host, const std::string& path);
std::optional<int> number(Host& host, const std::string& path);
std::optional<std::vector<int>> list(Host& host, const std::string& path);
std::vector<std::string> names(Host& host, const std::string& folder);

/// The last part of a link's target.
std::optional<std::string> link_name(Host& host, const std::string& path);

/// The 12 of "node12", given the prefix "node".
std::optional<int> number_after(std::string_view name, std::string_view prefix);

}  // namespace pmu::sysfs
