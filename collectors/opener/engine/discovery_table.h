#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "collectors/opener/engine/socket_map.h"

// The table in which firmware lists a socket's boxes, from Sapphire Rapids on (Linux
// arch/x86/events/intel/uncore_discovery.h). It is input: nothing in it is believed unchecked.
namespace pmu::direct {

struct TableEntry {
  int type = 0;
  int id = 0;
  Place place;
  Layout layout;
};

/// Each socket's entries, or why its table cannot be had.
using DiscoveryTables = std::map<int, Result<std::vector<TableEntry>>>;

DiscoveryTables read_discovery_tables(SocketMap& topology);

Error corrupt_table(std::string_view what);

/// Says why a box's registers cannot be where an entry has them. `reach` is the largest offset that
/// the register map adds of its own.
std::optional<Error> check_entry(const TableEntry& entry, std::uint64_t reach,
                                 const SocketMap& topology);

}  // namespace pmu::direct
