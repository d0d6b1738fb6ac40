#include "collectors/host/powercap.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/host/file_pmu.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

void add_zone_aliases(Host& host, const std::string& zone, const std::string& domain,
                      PmuFormat& format) {
  const std::string path = fmt::format("{}/{}", kPowercapFolder, zone);
  const std::string folder = path + "/";
  // Without a range the energy still counts, and a wrap costs one interval and an error.
  const auto range = parse_unsigned(sysfs::text(host, folder + "max_energy_range_uj").value_or(""));
  if (range || std::ranges::count(sysfs::names(host, path), "energy_uj") > 0) {
    format.aliases["energy-" + domain] = {.scale = 1e-6,
                                          .unit = "Joules",
                                          .path = folder + "energy_uj",
                                          .wrap = range ? *range + 1 : 0};
  }
  // A zone numbers the limits that it has, of long_term, short_term and peak_power.
  for (const char* constraint : {"constraint_0", "constraint_1", "constraint_2"}) {
    if (sysfs::text(host, folder + constraint + "_name") != "long_term") continue;
    format.aliases["limit-" + domain] = {.scale = 1e-6,
                                         .unit = "Watts",
                                         .level = true,
                                         .path = folder + constraint + "_power_limit_uw"};
    format.aliases["enabled-" + domain] = {.level = true, .path = folder + "enabled"};
    break;
  }
}

/// The CPU through which the driver reads a zone. Its number says nothing of its place, but its
/// name does: "package-1", "package-1-die-0", "psys" on the first socket, or "psys-1".
const Cpu* reader_of_zone(const Machine& machine, std::string_view name) {
  const auto words = split(name, '-');
  if (words[0] != "package" && words[0] != "psys") return nullptr;
  const auto socket = name == "psys"     ? sockets_of(machine).front()
                      : words.size() > 1 ? parse_int(words[1])
                                         : std::nullopt;
  const auto die = words.size() == 4 && machine.several_dies ? parse_int(words[3]) : std::nullopt;
  const auto reader = std::ranges::find_if(machine.cpus, [&](const Cpu& cpu) {
    return cpu.socket == socket && die.value_or(cpu.die) == cpu.die;
  });
  return reader == machine.cpus.end() ? nullptr : &*reader;
}

}  // namespace

void discover_powercap(Host& host, Machine& machine) {
  const std::map<std::string, std::string> subzones{{"dram", "ram"}, {"core", "cores"}};
  // intel-rapl-mmio shows the same energy again.
  std::map<std::string, std::string> names;
  for (const auto& zone : sysfs::names(host, kPowercapFolder)) {
    if (!zone.starts_with("intel-rapl:")) continue;
    names[zone] = sysfs::text(host, fmt::format("{}/{}/name", kPowercapFolder, zone)).value_or("");
  }
  for (const auto& [zone, name] : names) {
    const Cpu* reader = reader_of_zone(machine, name);
    if (reader == nullptr) continue;
    const bool is_platform = name.starts_with("psys");
    if (is_platform && !machine.lead_socket) machine.lead_socket = reader->socket;

    PmuFormat format;
    add_zone_aliases(host, zone, is_platform ? "psys" : "pkg", format);
    for (const auto& [subzone, subname] : names) {
      if (!subzone.starts_with(zone + ":") || !subzones.contains(subname)) continue;
      add_zone_aliases(host, subzone, subzones.at(subname), format);
    }
    add_file_pmu(machine, "powercap", zone, labels_of_socket(machine, reader->socket, reader->die),
                 std::move(format), reader);
  }
}

}  // namespace pmu
