#include "collectors/opener/engine/discovery_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace pmu::direct {
namespace {

constexpr std::uint64_t kAllOnes = ~std::uint64_t{0};
constexpr std::uint64_t kConfigSize = 0x1000;
constexpr int kEntryWords = 3;
constexpr int kMostCounters = 8;

int bits(std::uint64_t word, int first, int count) {
  return static_cast<int>(word >> first & ((std::uint64_t{1} << count) - 1));
}

/// The BAR that holds a function's table, if it has one.
Result<std::optional<int>> table_bar(BoxRegisters config) {
  constexpr int kVendorSpecific = 0x23;
  constexpr int kPmonTable = 1;
  std::set<std::uint64_t> visited;
  for (std::uint64_t at = 0x100; at >= 0x100 && at + 16 <= kConfigSize;) {
    if (!visited.insert(at).second) break;
    const auto header = config.read(at, 4);
    if (!header) return header.error();
    if (bits(*header, 0, 16) == kVendorSpecific) {
      const auto body = config.read(at + 8, 8);
      if (!body) return body.error();
      if (bits(*body, 0, 16) == kPmonTable) return std::optional{bits(*body, 32, 3)};
    }
    at = *header >> 20 & ~std::uint64_t{3};
  }
  return std::optional<int>{};
}

Result<TableEntry> decode(const std::array<std::uint64_t, kEntryWords>& words, Place msrs) {
  TableEntry entry{.type = bits(words[2], 0, 16),
                   .id = bits(words[2], 16, 16),
                   .layout = {.counters = bits(words[0], 0, 8),
                              .width = bits(words[0], 16, 8),
                              .box_control = 0,
                              .control = static_cast<std::uint64_t>(bits(words[0], 8, 8)),
                              .counter = static_cast<std::uint64_t>(bits(words[0], 24, 8))}};
  switch (bits(words[0], 62, 2)) {
    case 0:
      entry.place = std::move(msrs);
      entry.place.base = words[1];
      return entry;
    case 1:
      entry.place = {.space = Space::kMmio, .base = words[1]};
      return entry;
    case 2:
      entry.place = {.space = Space::kPci,
                     .base = words[1] % kConfigSize,
                     .function = PciAddress::unpack(bits(words[1], 12, 19))};
      entry.layout.control_step = 8;
      return entry;
    default:
      return corrupt_table("an entry has an unknown kind of access");
  }
}

Result<void> read_table(SocketMap& topology, const Bar& bar, int socket,
                        std::vector<TableEntry>& entries) {
  BoxRegisters table = topology.at(Place{.space = Space::kMmio, .base = bar.start});
  const auto global = table.read(0, 8);
  if (!global) return in_context("the discovery table", global.error());
  const std::uint64_t stride = 8 * static_cast<std::uint64_t>(bits(*global, 8, 8));
  const std::uint64_t units = bits(*global, 16, 10);
  if (stride < 8 * kEntryWords || units == 0 || (units + 1) * stride > bar.size) {
    return corrupt_table(
        fmt::format("it claims {} entries of {} bytes, in {} bytes", units, stride, bar.size));
  }
  for (std::uint64_t unit = 1; unit <= units; ++unit) {
    std::array<std::uint64_t, kEntryWords> words{};
    bool used = true;
    for (int i = 0; used && i < kEntryWords; ++i) {
      const auto word = table.read_any(unit * stride + 8 * i, 8);
      if (!word) return word.error();
      words.at(i) = *word;
      used = *word != kAllOnes && (*word != 0 || i == 2);
    }
    if (!used) continue;
    auto entry = decode(words, topology.msrs(socket));
    if (!entry) return entry.error();
    entries.push_back(*std::move(entry));
  }
  return {};
}

Result<std::vector<TableEntry>> read_socket(SocketMap& topology, int socket) {
  const int id = topology.map().discovery.id;
  std::vector<TableEntry> entries;
  bool found = false;
  for (const auto& function : topology.functions_with(id)) {
    const auto index = table_bar(topology.at(function));
    if (!index) return index.error();
    if (!*index) continue;
    const auto its_socket = topology.socket_of(function);
    if (!its_socket) return its_socket.error();
    if (*its_socket != socket) continue;
    const auto bar = topology.bar(function, **index);
    if (!bar) return in_context("the discovery table", bar.error());
    if (auto read = read_table(topology, *bar, socket, entries); !read) return read.error();
    found = true;
  }
  if (!found) return in_context("the discovery table", hidden_device(id, socket));
  if (entries.empty()) return corrupt_table("it lists no box");
  return entries;
}

}  // namespace

Error corrupt_table(std::string_view what) {
  return {Reason::kInvalid, fmt::format("the discovery table is corrupt: {}", what),
          "update the firmware"};
}

DiscoveryTables read_discovery_tables(SocketMap& topology) {
  DiscoveryTables tables;
  for (const int socket : topology.sockets()) tables.emplace(socket, read_socket(topology, socket));
  return tables;
}

std::optional<Error> check_entry(const TableEntry& entry, std::uint64_t reach,
                                 const SocketMap& topology) {
  const auto& [space, base, function, cpus] = entry.place;
  const Layout& layout = entry.layout;
  const auto wrong = [&](std::string_view what) {
    return corrupt_table(fmt::format("box {} of type {} {}", entry.id, entry.type, what));
  };
  // A narrower counter would wrap faster than it can be read.
  if (layout.counters < 1 || layout.counters > kMostCounters || layout.width < 40 ||
      layout.width > 64) {
    return wrong(fmt::format("has {} counters of {} bits", layout.counters, layout.width));
  }
  const bool msr = space == Space::kMsr;
  const std::uint64_t controls_end =
      layout.control + (msr ? 1 : layout.control_step) * layout.counters;
  const std::uint64_t counters_end = layout.counter + (msr ? 1 : 8) * layout.counters;
  if (layout.control == 0 || layout.counter == 0 ||
      (layout.control < counters_end && layout.counter < controls_end)) {
    return wrong("has registers that overlap");
  }

  const std::uint64_t size = std::max({controls_end, counters_end, reach + 1});
  const DiscoveryRule& rule = topology.map().discovery;
  bool plausible = false;
  if (msr) {
    plausible = base >= rule.first_msr && base <= rule.last_msr - size + 1;
  } else if (space == Space::kPci) {
    constexpr std::uint64_t kHeaderSize = 0x40;
    plausible = base >= kHeaderSize && base + size <= kConfigSize && base % 4 == 0 &&
                layout.control % 4 == 0 && layout.counter % 4 == 0;
    if (plausible && !topology.has(function)) {
      return Error{Reason::kNotPresent, fmt::format("{} is hidden", function.text()),
                   hidden_device(0, 0).fix};
    }
  } else {
    constexpr std::uint64_t kLowMemory = 1 << 20;
    plausible = base >= kLowMemory && base >> 52 == 0 && base % 8 == 0 &&
                layout.control % layout.control_step == 0 && layout.counter % 8 == 0;
  }
  if (plausible) return std::nullopt;
  return wrong(fmt::format("is at {:#x}, where no counters can be", base));
}

}  // namespace pmu::direct
