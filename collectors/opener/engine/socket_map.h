#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "collectors/direct/register_map.h"
#include "collectors/host/host.h"
#include "collectors/model/machine.h"
#include "collectors/opener/engine/box_registers.h"

namespace pmu::direct {

/// The memory behind a base address register.
struct Bar {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

/// Which CPUs and which of Intel's PCI functions belong to each socket, during one survey.
class SocketMap {
 public:
  struct Function {
    PciAddress address;
    int id = 0;
  };

  SocketMap(const Machine& machine, const RegisterMap& map, Host& host, RegisterSpaces& spaces);

  const Machine& machine() const { return machine_; }
  const RegisterMap& map() const { return map_; }
  Host& host() { return host_; }
  const std::vector<int>& sockets() const { return sockets_; }
  std::vector<PciAddress> functions_with(int id) const;
  bool has(const PciAddress& address) const;

  /// The MSRs from `base` up, reached from the CPUs of a socket, the isolated ones last.
  Place msrs(int socket, std::uint64_t base = 0) const;
  BoxRegisters at(Place place) { return {spaces_, std::move(place)}; }
  BoxRegisters at(const PciAddress& function) {
    return at(Place{.space = Space::kPci, .function = function});
  }

  Result<int> socket_of(const PciAddress& address);
  /// The one function with this id in a socket. See CountRule for `bus_offset`.
  Result<PciAddress> function_in(int socket, int id, int bus_offset = 0);
  std::optional<int> node_of(const PciAddress& address);
  std::optional<int> socket_of_node(int node) const;
  Result<Bar> bar(const PciAddress& address, int index);

 private:
  using Uboxes = std::map<PciAddress, int>;
  Result<Uboxes> read_uboxes(const BusRule& rule);

  const Machine& machine_;
  const RegisterMap& map_;
  Host& host_;
  RegisterSpaces& spaces_;
  std::vector<int> sockets_;
  std::vector<Function> functions_;
  std::optional<Result<Uboxes>> uboxes_;
};

/// Says that a PCI device which the processor has is not to be seen.
Error hidden_device(int id, int socket);

}  // namespace pmu::direct
