#include "collectors/host/temperatures.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/host/file_pmu.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

/// One device in /sys/class/hwmon.
struct Chip {
  std::string driver;
  std::string device;  // Such as "coretemp.1" or "0000:00:18.3"; empty if it has no link.
  std::map<std::string, std::string>
      inputs;  // By label, or by a name such as "temp1" if it has none.
};

Chip read_chip(Host& host, const std::string& entry) {
  std::string folder = fmt::format("{}/{}", kHwmonFolder, entry);
  Chip chip{.driver = sysfs::text(host, folder + "/name").value_or("")};
  const std::string link = folder + "/device";
  if (chip.driver.empty()) {
    folder = link;  // Older drivers put their files in the device's own folder.
    chip.driver = sysfs::text(host, folder + "/name").value_or("");
  }
  if (chip.driver != "coretemp" && chip.driver != "k10temp" && chip.driver != "zenpower") return {};
  chip.device = sysfs::link_name(host, link).value_or("");
  for (const auto& file : sysfs::names(host, folder)) {
    if (!file.starts_with("temp") || !file.ends_with("_input")) continue;
    const std::string sensor = file.substr(0, file.find('_'));
    const auto label = sysfs::text(host, fmt::format("{}/{}_label", folder, sensor));
    chip.inputs[label.value_or(sensor)] = folder + "/" + file;
  }
  return chip;
}

void add_sensor(Machine& machine, const std::string& family, const std::string& path, Labels labels,
                const Cpu* reader) {
  PmuFormat format;
  format.aliases["temperature"] = {.scale = 1e-3, .unit = "C", .level = true, .path = path};
  add_file_pmu(machine, family, path, std::move(labels), std::move(format), reader);
}

/// The first CPU of the die that has this place in `dies`.
const Cpu* first_cpu_of(const Machine& machine, const std::vector<Cpu>& dies,
                        std::optional<int> position) {
  if (!position || static_cast<std::size_t>(*position) >= dies.size()) return nullptr;
  // If an earlier socket is offline, positions in our list are no longer the kernel's numbers.
  const bool has_gaps = dies.back().socket >= std::ssize(sockets_of(machine));
  if (machine.offline_nodes && has_gaps) return nullptr;
  return find_cpu(machine, dies[*position].id);
}

/// coretemp has a chip for each die, whether or not the kernel shows an uncore for each.
std::vector<Cpu> every_die(const Machine& machine) {
  return logical_dies({.cpus = machine.cpus, .several_dies = true});
}

/// "Package id N" and the device coretemp.N number the dies from 0. Older kernels have "Physical id
/// N", which is the socket's own id, and some processors have no sensor for the package.
const Cpu* first_cpu_of_intel_chip(const Machine& machine, const Chip& chip) {
  auto position = sysfs::number_after(chip.device, "coretemp.");
  for (const auto& [label, path] : chip.inputs) {
    if (const auto socket = sysfs::number_after(label, "Physical id ")) {
      const auto first = std::ranges::find(machine.cpus, *socket, &Cpu::socket);
      return first == machine.cpus.end() ? nullptr : &*first;
    }
    if (const auto die = sysfs::number_after(label, "Package id ")) position = die;
  }
  const auto dies = every_die(machine);
  return first_cpu_of(machine, dies, dies.size() == 1 ? position.value_or(0) : position);
}

/// The driver reads a sensor by interrupting the first CPU of its die, or of its core.
void add_intel_sensors(Machine& machine, const Chip& chip) {
  const Cpu* die = first_cpu_of_intel_chip(machine, chip);
  if (die == nullptr) return;
  for (const auto& [label, path] : chip.inputs) {
    if (label.starts_with("Package id ") || label.starts_with("Physical id ") || label == "temp1") {
      add_sensor(machine, "package_temperature", path,
                 labels_of_socket(machine, die->socket, die->die), die);
    }
    const auto core = sysfs::number_after(label, "Core ");
    const auto cpu = std::ranges::find_if(machine.cpus, [&](const Cpu& each) {
      return each.socket == die->socket && each.die == die->die && each.core == core;
    });
    if (cpu == machine.cpus.end()) continue;
    Labels labels = labels_of_cpu(machine, *cpu);
    labels.erase("cpu");
    add_sensor(machine, "core_temperature", path, std::move(labels), &*cpu);
  }
}

/// k10temp sits on PCI devices from 0x18 up, socket by socket. The first EPYCs have four in each.
void add_amd_sensor(Machine& machine, const Chip& chip, int per_socket) {
  constexpr int kFirstDevice = 0x18;
  const auto dies = logical_dies(machine);
  const auto device =
      parse_unsigned("0x" + std::string{split(split(chip.device, ':').back(), '.')[0]});
  std::optional<int> position;
  if (dies.size() == 1 && !machine.offline_nodes) position = 0;
  if (device >= kFirstDevice) position = (static_cast<int>(*device) - kFirstDevice) / per_socket;
  const Cpu* first = first_cpu_of(machine, dies, position);
  // Tdie is there where Tctl has an offset for the fans. Older kernels label neither.
  for (const char* label : {"Tdie", "Tctl", "temp1"}) {
    const auto input = chip.inputs.find(label);
    if (first == nullptr || input == chip.inputs.end()) continue;
    add_sensor(machine, "package_temperature", input->second,
               labels_of_socket(machine, first->socket), nullptr);
    return;
  }
}

}  // namespace

void discover_temperatures(Host& host, Machine& machine) {
  // Where a hypervisor lets a driver load, the registers that it reads are constants.
  if (machine.processor.hypervisor) return;
  std::vector<Chip> amd_chips;
  for (const auto& entry : sysfs::names(host, kHwmonFolder)) {
    Chip chip = read_chip(host, entry);
    if (chip.driver.empty()) continue;
    machine.drivers.insert(chip.driver);
    if (chip.driver == "coretemp") {
      add_intel_sensors(machine, chip);
    } else {
      amd_chips.push_back(std::move(chip));
    }
  }
  // A socket that is offline keeps its sensors, and is not among the dies.
  const std::size_t share = amd_chips.size() / logical_dies(machine).size();
  const int per_socket = machine.offline_nodes ? 1 : std::max(static_cast<int>(share), 1);
  for (const Chip& chip : amd_chips) add_amd_sensor(machine, chip, per_socket);
}

}  // namespace pmu
