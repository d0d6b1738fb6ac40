#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/opener/engine/discovery_table.h"
#include "collectors/opener/engine/located_box.h"
#include "collectors/opener/engine/socket_map.h"

namespace pmu::direct {

/// Finds boxes. It only reads.
class Locator {
 public:
  explicit Locator(SocketMap& topology) : topology_(topology) {}

  /// A unit's boxes in every socket; none if this processor lacks the unit. An error means that no
  /// socket's can be reached.
  Result<std::vector<LocatedBox>> locate(const Unit& unit);

  SocketMap& topology() { return topology_; }
  const Result<std::vector<TableEntry>>& table(int socket);

 private:
  SocketMap& topology_;
  std::optional<DiscoveryTables> tables_;
};

}  // namespace pmu::direct
