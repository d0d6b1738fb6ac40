#include "collectors/opener/engine/socket_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"

namespace pmu::direct {
namespace {

constexpr std::uint64_t kIntel = 0x8086;
/// A UBOX's node map has this many fields.
constexpr int kMappedSockets = 8;

}  // namespace

Error hidden_device(int id, int socket) {
  return {Reason::kNotPresent, fmt::format("socket {} shows no PCI device 8086:{:04x}", socket, id),
          "firmware may hide it: look for a performance monitoring setting in the BIOS"};
}

SocketMap::SocketMap(const Machine& machine, const RegisterMap& map, Host& host,
                     RegisterSpaces& spaces)
    : machine_(machine), map_(map), host_(host), spaces_(spaces), sockets_(sockets_of(machine)) {
  for (const auto& name : sysfs::names(host, kPciFolder)) {
    const auto address = PciAddress::parse(name);
    if (!address) continue;
    const auto id = [&](const char* file) {
      return parse_unsigned(host.read_file(address->folder() + file).value_or("")).value_or(0);
    };
    if (id("/vendor") == kIntel) functions_.push_back({*address, static_cast<int>(id("/device"))});
  }
  std::ranges::sort(functions_, {}, &Function::address);
}

std::vector<PciAddress> SocketMap::functions_with(int id) const {
  std::vector<PciAddress> found;
  for (const auto& function : functions_) {
    if (function.id == id) found.push_back(function.address);
  }
  return found;
}

bool SocketMap::has(const PciAddress& address) const {
  return std::ranges::binary_search(functions_, address, {}, &Function::address);
}

Place SocketMap::msrs(int socket, std::uint64_t base) const {
  Place place{.base = base};
  for (const bool excluded : {false, true}) {
    for (const auto& cpu : machine_.cpus) {
      if (cpu.socket == socket && cpu.excluded == excluded) place.cpus.push_back(cpu.id);
    }
  }
  return place;
}

std::optional<int> SocketMap::node_of(const PciAddress& address) {
  const auto node = parse_int(host_.read_file(address.folder() + "/numa_node").value_or(""));
  return node && *node >= 0 ? node : std::nullopt;
}

std::optional<int> SocketMap::socket_of_node(int node) const {
  std::set<int> sockets;
  for (const auto& cpu : machine_.cpus) {
    if (cpu.node == node) sockets.insert(cpu.socket);
  }
  return sockets.size() == 1 ? std::optional{*sockets.begin()} : std::nullopt;
}

Result<SocketMap::Uboxes> SocketMap::read_uboxes(const BusRule& rule) {
  Uboxes uboxes;
  std::set<int> seen;
  for (const auto& address : functions_with(rule.ubox)) {
    const auto node = at(address).read(Field{rule.node_id, 7});
    const auto nodes = at(address).read(rule.node_map, 4);
    if (!node || !nodes) return node ? nodes.error() : node.error();
    int socket = 0;
    while (socket < kMappedSockets && (*nodes >> 3 * socket & 7) != *node) ++socket;
    if (socket == kMappedSockets || !seen.insert(socket).second) {
      return invalid(fmt::format("the node map in {} names no socket of its own", address.text()));
    }
    uboxes[address] = socket;
  }
  // With one UBOX missing, its socket's devices would be taken for the neighbour's.
  for (const int socket : sockets_) {
    if (!seen.contains(socket)) return hidden_device(rule.ubox, socket);
  }
  return uboxes;
}

Result<int> SocketMap::socket_of(const PciAddress& address) {
  std::optional<int> socket;
  if (map_.buses && std::ssize(sockets_) <= kMappedSockets) {
    if (!uboxes_) uboxes_ = read_uboxes(*map_.buses);
    if (!*uboxes_) return uboxes_->error();
    for (const auto& [ubox, its_socket] : **uboxes_) {
      if (ubox.segment != address.segment) continue;
      const bool nearest_so_far = map_.buses->others_follow_higher
                                      ? ubox.bus >= address.bus && !socket
                                      : ubox.bus <= address.bus;
      if (nearest_so_far) socket = its_socket;
    }
  }
  if (!socket && sockets_.size() == 1) socket = sockets_.front();
  if (const auto node = socket ? std::nullopt : node_of(address)) socket = socket_of_node(*node);
  if (socket) return *socket;
  return Error{Reason::kNotSupported,
               fmt::format("nothing tells which socket {} is in", address.text())};
}

Result<PciAddress> SocketMap::function_in(int socket, int id, int bus_offset) {
  for (const auto& address : functions_with(id)) {
    const auto found = socket_of({address.segment, address.bus - bus_offset});
    if (!found) return found.error();
    if (*found == socket) return address;
  }
  return hidden_device(id, socket);
}

// The device gives the address and the kernel the size. They must agree on the first.
Result<Bar> SocketMap::bar(const PciAddress& address, int index) {
  constexpr int kBars = 6;
  const Error unusable = invalid(fmt::format(
      "BAR {} of {} is not a range of memory that the kernel knows", index, address.text()));
  if (index >= kBars) return unusable;
  const std::uint64_t offset = 0x10 + 4 * index;
  auto value = at(address).read(offset, 4);
  const bool wide = value && (*value & 6) == 4;
  if (wide) value = at(address).read(offset, 8);
  if (!value) return value.error();

  const auto resources = host_.read_file(address.folder() + "/resource");
  if (!resources) return resources.error();
  const auto lines = split(*resources, '\n');
  if (index >= std::ssize(lines)) return unusable;
  const auto words = split(lines[index], ' ');
  if (words.size() < 2) return unusable;
  const std::uint64_t first = parse_unsigned(words[0]).value_or(0);
  const std::uint64_t last = parse_unsigned(words[1]).value_or(0);
  const bool is_io = (*value & 1) != 0;
  if (is_io || first == 0 || first != (*value & ~std::uint64_t{0xf}) || last < first) {
    return unusable;
  }
  return Bar{first, last - first + 1};
}

}  // namespace pmu::direct
