#include "collectors/host/devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

std::optional<PciDevice> read_pci_device(Host& host, const std::string& address) {
  // The link is ../../../devices/pci0000:16/0000:16:02.0/0000:17:00.0: root bus, port, device.
  const std::string folder = fmt::format("{}/{}", kPciFolder, address);
  const std::string target = host.read_link(folder).value_or("");
  const auto steps = split(target, '/');
  const auto root = std::ranges::find_if(steps, [](std::string_view step) {
    return step.starts_with("pci") && step.find(':') != std::string_view::npos;
  });
  if (steps.end() - root < 3) return std::nullopt;
  const auto port = parse_unsigned("0x" + std::string{split(split(root[1], ':').back(), '.')[0]});

  const auto text = [&](const char* file) { return sysfs::text(host, folder + file).value_or(""); };
  const std::string class_id = text("/class");
  if (!port || class_id.starts_with("0x0604") || host.read_link(folder + "/physfn")) {
    return std::nullopt;
  }
  PciDevice device{.root_bus = std::string{root->substr(3)},
                   .root_device = static_cast<int>(*port),
                   .identity = {{"device", address},
                                {"vendor_id", text("/vendor")},
                                {"device_id", text("/device")},
                                {"class", class_id}}};
  if (const auto driver = sysfs::link_name(host, folder + "/driver")) {
    device.identity["driver"] = *driver;
  }
  return device;
}

}  // namespace

std::vector<PciDevice> discover_pci_devices(Host& host) {
  std::vector<PciDevice> devices;
  for (const auto& address : sysfs::names(host, kPciFolder)) {
    if (auto device = read_pci_device(host, address)) devices.push_back(*std::move(device));
  }
  return devices;
}

std::optional<double> discover_dimm_speed(Host& host) {
  // SMBIOS 3.x, section 7.18, Memory Device (type 17).
  constexpr std::size_t kLength = 0x01, kSize = 0x0c, kType = 0x12;
  constexpr std::size_t kRatedSpeed = 0x15, kConfiguredSpeed = 0x20;
  // DDR3, DDR4, DDR5 and DDR5 as MRDIMMs, each with its lowest speed.
  const std::map<unsigned, unsigned> slowest{{0x18, 800}, {0x1a, 1600}, {0x22, 3200}, {0x25, 6400}};

  std::set<unsigned> speeds;
  for (const auto& entry : sysfs::names(host, kSmbiosFolder)) {
    if (!entry.starts_with("17-")) continue;
    const auto raw = host.read_file(fmt::format("{}/{}/raw", kSmbiosFolder, entry));
    if (!raw || raw->size() < kConfiguredSpeed + 2) return std::nullopt;
    const auto byte = [&](std::size_t at) -> unsigned {
      return static_cast<std::uint8_t>((*raw)[at]);
    };
    const auto word = [&](std::size_t at) { return byte(at) | byte(at + 1) << 8; };
    if (byte(kLength) < kConfiguredSpeed + 2) return std::nullopt;
    if (word(kSize) == 0 || !slowest.contains(byte(kType))) continue;
    // Before SMBIOS 3.1 the field was in "MHz", and some firmware gives the clock: half the speed.
    const unsigned speed = word(kConfiguredSpeed);
    if (speed < slowest.at(byte(kType)) || 2 * speed <= word(kRatedSpeed) + 2) return std::nullopt;
    speeds.insert(speed);
  }
  if (speeds.size() != 1 || speeds.contains(0xffff)) return std::nullopt;
  return *speeds.begin() * 1e6;
}

}  // namespace pmu
