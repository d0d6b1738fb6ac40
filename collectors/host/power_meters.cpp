#include "collectors/host/power_meters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "collectors/host/file_pmu.h"
#include "collectors/host/sysfs.h"
#include "collectors/host/temperatures.h"

namespace pmu {
namespace {

void add_meter(Machine& machine, int socket, const std::string& alias, const std::string& path) {
  PmuFormat format;
  format.aliases[alias] = {.scale = 1e-6, .unit = "Joules", .path = path};
  machine.pmus.push_back({.name = "power_meter",
                          .family = "power_meter",
                          .kind = PowerMeterSpec{path},
                          .format = std::make_shared<PmuFormat>(std::move(format)),
                          .boxes = {{.labels = labels_of_socket(machine, socket)}}});
}

/// NVIDIA's ACPI tables name each meter, as in "Grace Power Socket 1".
void add_nvidia_meter(Host& host, const std::string& folder, Machine& machine) {
  constexpr std::array<std::pair<const char*, const char*>, 5> kMeters{
      {{"Module Power Socket ", "energy-module"},
       {"Grace Power Socket ", "energy-pkg"},
       {"Vera Power Socket ", "energy-pkg"},
       {"CPU Power Socket ", "energy-cores"},
       {"SysIO Power Socket ", "energy-io"}}};
  const std::string name = sysfs::text(host, folder + "/power1_oem_info").value_or("");
  for (const auto& [prefix, alias] : kMeters) {
    const auto socket = sysfs::number_after(name, prefix);
    if (socket && std::ranges::count(machine.cpus, *socket, &Cpu::socket) > 0)
      add_meter(machine, *socket, alias, folder + "/power1_average");
  }
}

/// The files are those of drivers/hwmon/xgene-hwmon.c.
void add_ampere_sensors(const std::string& folder, int socket, Machine& machine) {
  add_meter(machine, socket, "energy-cores", folder + "/power1_input");
  add_meter(machine, socket, "energy-io", folder + "/power2_input");
  const std::string path = folder + "/temp1_input";
  PmuFormat format;
  format.aliases["temperature"] = {.scale = 1e-3, .unit = "C", .level = true, .path = path};
  add_file_pmu(machine, "package_temperature", path, labels_of_socket(machine, socket),
               std::move(format), nullptr);
}

}  // namespace

void discover_power_meters(Host& host, Machine& machine) {
  if (!machine.processor.is_arm() || machine.processor.hypervisor) return;
  std::map<std::string, std::string> ampere_folders;  // By ACPI device, which is in socket order.
  for (const auto& entry : sysfs::names(host, kHwmonFolder)) {
    const std::string folder = fmt::format("{}/{}", kHwmonFolder, entry);
    if (sysfs::text(host, folder + "/name") == "apm_xgene") {
      ampere_folders[sysfs::link_name(host, folder + "/device").value_or(entry)] = folder;
    } else {
      // Older kernels put the meter's files in the device's own folder.
      const bool is_here = sysfs::text(host, folder + "/power1_oem_info").has_value();
      add_nvidia_meter(host, is_here ? folder : folder + "/device", machine);
    }
  }
  const std::vector<int> sockets = sockets_of(machine);
  if (ampere_folders.size() != sockets.size()) return;
  auto socket = sockets.begin();
  for (const auto& [device, folder] : ampere_folders)
    add_ampere_sensors(folder, *socket++, machine);
}

}  // namespace pmu
