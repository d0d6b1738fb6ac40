#include "collectors/host/thermal_throttle.h"

#include <fmt/core.h>

#include "collectors/host/file_pmu.h"
#include "collectors/host/sysfs.h"

namespace pmu {

void discover_thermal_throttle(Host& host, Machine& machine) {
  // A guest gets no thermal interrupts, so its files stay at zero whatever happens.
  if (machine.processor.hypervisor) return;
  // Each CPU has a copy of its package's figure, and reading one interrupts nobody.
  for (const Cpu& first : logical_dies(machine)) {
    const std::string path = fmt::format("{}/cpu{}/thermal_throttle/package_throttle_total_time_ms",
                                         sysfs::kCpus, first.id.value);
    if (!sysfs::text(host, path)) continue;
    PmuFormat format;
    format.aliases["package-time"] = {.scale = 1e-3, .unit = "s", .path = path};
    add_file_pmu(machine, "thermal_throttle", path,
                 labels_of_socket(machine, first.socket, first.die), std::move(format), nullptr);
  }
}

}  // namespace pmu
