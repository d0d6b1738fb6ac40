#include "collectors/host/drivers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "collectors/host/sysfs.h"

namespace pmu {

bool is_driver_loaded(Host& host, const std::string& module) {
  // What is built in and has no parameters is not among the modules, but may be on its bus.
  constexpr std::array kFolders = {"/sys/module", "/sys/bus/pci/drivers",
                                   "/sys/bus/platform/drivers"};
  return std::ranges::any_of(kFolders, [&](const char* folder) {
    return static_cast<bool>(host.list_folder(fmt::format("{}/{}", folder, module)));
  });
}

bool has_mediated_pmu(Host& host) {
  constexpr std::array kModules = {"kvm_intel", "kvm_amd", "kvm"};
  return std::ranges::any_of(kModules, [&](const char* module) {
    const auto value =
        sysfs::text(host, fmt::format("/sys/module/{}/parameters/enable_mediated_pmu", module));
    return value == "Y" || value == "1";
  });
}

}  // namespace pmu
