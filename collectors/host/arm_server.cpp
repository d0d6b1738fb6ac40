#include "collectors/host/arm_server.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "collectors/host/perf_pmus.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

/// No register tells an Arm guest from a host, so this goes by the firmware's names, as
/// systemd-detect-virt does.
bool firmware_names_a_guest(Host& host) {
  constexpr std::array kMakers = {"QEMU",   "KVM",           "Amazon EC2", "Google",
                                  "VMware", "Alibaba Cloud", "OpenStack",  "Parallels"};
  const std::string vendor = sysfs::text(host, "/sys/class/dmi/id/sys_vendor").value_or("");
  const std::string product = sysfs::text(host, "/sys/class/dmi/id/product_name").value_or("");
  if (product.find("metal") != std::string::npos) return false;
  return product.find("Virtual") != std::string::npos ||
         std::ranges::any_of(kMakers, [&](const char* maker) { return vendor.starts_with(maker); });
}

/// The cycle counter leads, because the driver's check of a group passes over a disabled leader.
Result<bool> has_general_counters(Host& host, const Pmu& core, int count) {
  constexpr std::uint64_t kCpuCycles = 0x11;
  constexpr std::uint64_t kMispredictedBranch = 0x10;
  PerfGroupSpec group{core.name, std::get<PerfSpec>(core.kind).type, core.boxes.front().cpu};
  group.counters.assign(count + 1, {.encoding = {{kMispredictedBranch}}});
  group.counters.front().encoding = {{kCpuCycles}};
  const auto opened = host.open_perf_group(group);
  if (opened || opened.error().code == EINVAL) return static_cast<bool>(opened);
  return opened.error();
}

}  // namespace

void identify_arm_server(Host& host, Processor& processor) {
  for (const auto& name : sysfs::names(host, kPerfPmuFolder)) {
    processor.pmus[name] =
        sysfs::text(host, fmt::format("{}/{}/identifier", kPerfPmuFolder, name)).value_or("");
  }
  processor.hypervisor = firmware_names_a_guest(host);
}

Result<int> count_core_counters(Host& host, const Pmu& core) {
  const auto found = host.measure("counters of " + core.name, [&]() -> Result<std::vector<double>> {
    int count = 0;  // The architecture allows 31, so five trials tell.
    for (int step = 16; step > 0; step /= 2) {
      const auto fits = has_general_counters(host, core, count + step);
      if (!fits) return fits.error();
      if (*fits) count += step;
    }
    return std::vector{static_cast<double>(count)};
  });
  if (!found) return found.error();
  const bool is_plausible = found->size() == 1 && found->front() >= 1 && found->front() <= 31;
  if (!is_plausible) return Error{Reason::kNotPresent, core.name + " has no general counter"};
  return static_cast<int>(found->front());
}

}  // namespace pmu
