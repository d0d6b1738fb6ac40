#include "collectors/opener/engine/wiring.h"

#include <map>

namespace pmu::direct {
namespace {

/// Root buses by socket and box number.
using RootBuses = std::map<std::pair<int, int>, std::string>;

RootBuses buses_from_msr(SocketMap& topology, std::uint64_t msr) {
  constexpr int kValidBit = 63;
  RootBuses buses;
  if (!topology.map().buses) return buses;
  for (const int socket : topology.sockets()) {
    const auto value = topology.at(topology.msrs(socket)).read(msr, 8);
    const auto ubox = topology.function_in(socket, topology.map().buses->ubox);
    if (!value || *value >> kValidBit == 0 || !ubox) continue;
    for (int stack = 0; stack < 7; ++stack) {
      const int bus = static_cast<int>(*value >> 8 * stack & 0xff);
      // Only the first stack can have bus 0; for the others it means that they have none.
      if (bus != 0 || stack == 0)
        buses[{socket, stack}] = PciAddress{ubox->segment, bus}.bus_text();
    }
  }
  return buses;
}

RootBuses buses_from_devices(SocketMap& topology, const RootBusRule& rule) {
  RootBuses buses;
  for (const auto& address : topology.functions_with(rule.id)) {
    const auto stack = topology.at(address).read(rule.stack);
    const auto socket = topology.socket_of(address);
    if (!stack || !socket || *stack >= rule.boxes.size()) continue;
    buses[{*socket, rule.boxes[*stack]}] = address.bus_text();
  }
  return buses;
}

}  // namespace

void add_wiring(SocketMap& topology, const Unit& unit, std::vector<LocatedBox>& sites) {
  if (const auto& rule = unit.root_buses) {
    RootBuses buses =
        rule->msr ? buses_from_msr(topology, *rule->msr) : buses_from_devices(topology, *rule);
    for (LocatedBox& site : sites) site.box.root_bus = buses[{site.box.socket, site.box.number}];
  }
  if (!unit.peer) return;
  for (LocatedBox& site : sites) {
    if (site.fault) continue;
    BoxRegisters link = topology.at(site.place.function);
    if (link.read(unit.peer->up).value_or(0) == 0) continue;
    if (const auto peer = link.read(unit.peer->socket)) {
      site.box.labels["peer_socket"] = std::to_string(*peer);
    }
  }
}

}  // namespace pmu::direct
