#include "collectors/opener/engine/device_locator.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmu::direct {
namespace {

// Linux drivers/dma/idxd/registers.h: union offsets_reg and union idxd_perfcap.
constexpr Field kTableOffset{0x68, 0xffff};
constexpr std::uint64_t kTableUnit = 0x100;
constexpr std::uint64_t kTableSize = 0x700;
constexpr Field kCounters{0, 0x3f};
constexpr Field kWidth{0, 0xff00};
constexpr std::uint64_t kMostDeviceCounters = 16;

Result<void> read_device_table(SocketMap& topology, const PciAddress& function, LocatedBox& site) {
  const auto bar = topology.bar(function, 0);
  if (!bar) return bar.error();
  const auto offset =
      topology.at(Place{.space = Space::kMmio, .base = bar->start}).read(kTableOffset);
  if (!offset) return offset.error();
  const Error unusable{Reason::kNotSupported,
                       fmt::format("{} describes no usable counters", function.text())};
  if (*offset == 0 || *offset * kTableUnit + kTableSize > bar->size) return unusable;

  site.place.base = bar->start + *offset * kTableUnit;
  BoxRegisters table = topology.at(site.place);
  const auto counters = table.read(kCounters);
  const auto width = table.read(kWidth);
  if (!counters || !width) return counters ? width.error() : counters.error();
  if (*counters == 0 || *width < 32 || *width > 64) return unusable;
  site.layout.counters = static_cast<int>(std::min(*counters, kMostDeviceCounters));
  site.layout.width = static_cast<int>(*width);
  return {};
}

}  // namespace

Result<std::vector<LocatedBox>> by_device_table(Locator& locator, const Unit& unit, int socket) {
  SocketMap& topology = locator.topology();
  std::vector<LocatedBox> sites;
  for (const PciAddress& function : topology.functions_with(unit.find.id)) {
    const auto its_socket = topology.socket_of(function);
    if (!its_socket) return its_socket.error();
    if (*its_socket != socket) continue;

    // Numbered by its bus, so that a device keeps its number when another goes.
    LocatedBox site{.box = {.number = function.segment << 8 | function.bus,
                            .labels = {{"device", function.text()}}},
                    .place = {.space = Space::kMmio},
                    .layout = unit.layout};
    if (const auto node = topology.node_of(function)) {
      site.box.labels["numa_node"] = std::to_string(*node);
    }
    if (const auto read = read_device_table(topology, function, site); !read)
      site.fault = read.error();
    sites.push_back(std::move(site));
  }
  return sites;
}

}  // namespace pmu::direct
