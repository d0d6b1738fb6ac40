#include "collectors/opener/engine/locators.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>

#include "collectors/base/text.h"
#include "collectors/opener/engine/device_locator.h"

namespace pmu::direct {
namespace {

using Located = Result<std::vector<LocatedBox>>;

LocatedBox site_at(const Unit& unit, int number, Place place) {
  return {.box = {.number = number}, .place = std::move(place), .layout = unit.layout};
}

Result<int> count_boxes(SocketMap& topology, const Find& find, int socket) {
  const CountRule& rule = find.count;
  if (rule.by == CountRule::By::kList) return static_cast<int>(find.bases.size());
  // A core that is offline still has its slice of cache. Only the register knows of it.
  if (rule.by == CountRule::By::kCores && topology.machine().offline_cpus == 0) {
    std::set<int> cores;
    for (const auto& cpu : topology.machine().cpus) {
      if (cpu.socket == socket) cores.insert(cpu.core);
    }
    return static_cast<int>(cores.size());
  }
  Place place = topology.msrs(socket);
  if (rule.id != 0) {
    const auto function = topology.function_in(socket, rule.id, rule.bus_offset);
    if (!function) return function.error();
    place = {.space = Space::kPci, .function = *function};
  }
  const auto value = topology.at(place).read(rule.field);
  if (!value) return value.error();
  if (rule.by == CountRule::By::kSetBits) return std::popcount(*value);
  if (rule.by == CountRule::By::kDieKind && *value < rule.counts.size()) return rule.counts[*value];
  constexpr std::uint64_t kMostBoxes = 256;
  if (rule.id == 0 && *value <= kMostBoxes) return static_cast<int>(*value);
  return invalid(fmt::format("register {:#x} gives no number of boxes", rule.field.at));
}

Located by_msr(Locator& locator, const Unit& unit, int socket) {
  const auto count = count_boxes(locator.topology(), unit.find, socket);
  if (!count) return count.error();
  if (*count > std::ssize(unit.find.bases)) {
    return invalid(fmt::format("socket {} claims {} boxes, and this processor has at most {}",
                               socket, *count, unit.find.bases.size()));
  }
  std::vector<LocatedBox> sites;
  for (int box = 0; box < *count; ++box) {
    sites.push_back(site_at(unit, box, locator.topology().msrs(socket, unit.find.bases[box])));
  }
  return sites;
}

Located by_core(Locator& locator, const Unit& unit, int socket) {
  std::map<int, Place> cores;
  const SocketMap& topology = locator.topology();
  const Place best_first = topology.msrs(socket);
  for (const CpuId cpu : best_first.cpus) {
    cores[find_cpu(topology.machine(), cpu)->core].cpus.push_back(cpu);
  }
  std::vector<LocatedBox> sites;
  for (const auto& [core, place] : cores) {
    sites.push_back(site_at(unit, core, place));
    sites.back().box.per_core = true;
  }
  return sites;
}

/// Models differ in which functions they have, but the sockets of one machine do not.
Located by_pci(Locator& locator, const Unit& unit, int socket) {
  SocketMap& topology = locator.topology();
  std::vector<LocatedBox> sites;
  for (int number = 0; const PciFunction& wanted : unit.find.functions) {
    std::optional<LocatedBox> site;
    for (const auto& address : topology.functions_with(wanted.id)) {
      if (wanted.slot && *wanted.slot != std::pair{address.device, address.function}) continue;
      const auto its_socket = topology.socket_of(address);
      if (!its_socket) return its_socket.error();
      site = site_at(unit, number, {.space = Space::kPci, .function = address});
      if (*its_socket == socket) break;
      site->fault = hidden_device(wanted.id, socket);
    }
    if (site) sites.push_back(*std::move(site));
    ++number;
  }
  if (sites.empty()) return hidden_device(unit.find.functions.at(0).id, socket);
  return sites;
}

/// Where a socket's memory controllers start. Linux arch/x86/events/intel/uncore_snbep.c,
/// snr_uncore_mmio_map().
Result<std::uint64_t> memory_region(SocketMap& topology, int id, int socket) {
  const auto function = topology.function_in(socket, id);
  if (!function) return function.error();
  const auto region = topology.at(*function).read(Field{0xd0, 0x1fffffff});
  if (!region) return region.error();
  if (*region == 0) return invalid(function->text() + " gives the memory controllers no address");
  return *region << 23;
}

Located by_memory_controller(Locator& locator, const Unit& unit, int socket) {
  constexpr Field kFirstController{0xd8, 0x7ff};
  const Find& find = unit.find;
  SocketMap& topology = locator.topology();
  const auto region = memory_region(topology, find.id, socket);
  if (!region) return region.error();
  BoxRegisters config = topology.at(*topology.function_in(socket, find.id));

  std::vector<LocatedBox> sites;
  for (int controller = 0; controller < find.controllers; ++controller) {
    const auto page = config.read({kFirstController.at + 4 * controller, kFirstController.mask});
    if (!page) return page.error();
    for (int number = controller * find.numbers; const auto offset : find.bases) {
      const std::uint64_t base = (*region | *page << 12) + offset;
      sites.push_back(site_at(unit, number++, {.space = Space::kMmio, .base = base}));
    }
  }
  return sites;
}

/// Makes the entries agree with a count that is more reliable than the table.
void correct_count(std::map<int, TableEntry>& entries, const Find& find, int count) {
  entries.erase(entries.lower_bound(count), entries.end());
  for (int id = 0; id < count && !entries.empty(); ++id) {
    TableEntry entry = entries.begin()->second;
    entry.id = id;
    entry.place.base = find.base + find.stride * id;
    entries.try_emplace(id, std::move(entry));
  }
}

/// Holds a table's entry against what other registers say of the box's place.
std::optional<Error> cross_check(const Place& place, const Find& find, int socket,
                                 SocketMap& topology) {
  if (place.space == Space::kPci && topology.socket_of(place.function).value_or(socket) != socket) {
    return corrupt_table(fmt::format("{} is in another socket", place.function.text()));
  }
  if (find.id == 0) return std::nullopt;
  // A controller starts within 8 MiB, and its channels follow.
  constexpr std::uint64_t kRegionSize = 9 << 20;
  const auto region = memory_region(topology, find.id, socket);
  if (!region) return region.error();
  if (place.space == Space::kMmio && place.base - *region < kRegionSize) return std::nullopt;
  return corrupt_table(fmt::format("no memory controller is at {:#x}", place.base));
}

Located by_discovery(Locator& locator, const Unit& unit, int socket) {
  const auto& table = locator.table(socket);
  if (!table) return table.error();
  std::map<int, TableEntry> entries;
  std::set<std::tuple<Space, PciAddress, std::uint64_t>> places;
  for (const auto& entry : *table) {
    if (entry.type != unit.find.type) continue;
    if (!entries.emplace(entry.id, entry).second ||
        !places.emplace(entry.place.space, entry.place.function, entry.place.base).second) {
      return corrupt_table(fmt::format("it repeats box {} of type {}", entry.id, entry.type));
    }
  }
  if (unit.find.count.by == CountRule::By::kMsr) {
    const auto count = count_boxes(locator.topology(), unit.find, socket);
    if (!count) return count.error();
    if (*count > 0) correct_count(entries, unit.find, *count);
  }

  std::uint64_t reach = unit.fixed ? std::max(unit.fixed->control, unit.fixed->counter) : 0;
  for (const auto& filter : unit.filters) reach = std::max(reach, filter.field.at);
  std::vector<LocatedBox> sites;
  for (auto& [id, entry] : entries) {
    if (unit.find.control_step != 0) entry.layout.control_step = unit.find.control_step;
    auto fault = check_entry(entry, reach, locator.topology());
    if (!fault) fault = cross_check(entry.place, unit.find, socket, locator.topology());
    sites.push_back({{.number = id}, entry.place, entry.layout, std::move(fault)});
  }
  return sites;
}

/// MSRs that the table leaves out, beside each box of a type that it lists. Lockdown bars the table
/// and not the MSRs: then the first `boxes` are tried.
Located beside_discovered(Locator& locator, const Unit& unit, int socket) {
  constexpr int kMostStacks = 32;
  const Place place = locator.topology().msrs(socket);
  const auto& table = locator.table(socket);
  std::set<int> numbers;
  if (table) {
    for (const auto& entry : *table) {
      if (entry.type == unit.find.type && entry.id < kMostStacks) numbers.insert(entry.id);
    }
  } else {
    BoxRegisters msrs = locator.topology().at(place);
    for (int box = 0; box < unit.find.boxes; ++box) {
      if (msrs.read(unit.readouts.at(0).address(box), 8).value_or(0) != 0) numbers.insert(box);
    }
    if (numbers.empty()) return table.error();
  }
  std::vector<LocatedBox> sites;
  for (const int number : numbers) sites.push_back(site_at(unit, number, place));
  return sites;
}

struct NamedLocator {
  std::string_view name;
  Located (*locate)(Locator&, const Unit&, int socket);
};

constexpr std::array<NamedLocator, 7> kLocators = {{{"msr", by_msr},
                                                    {"cores", by_core},
                                                    {"pci", by_pci},
                                                    {"memory_controllers", by_memory_controller},
                                                    {"device_table", by_device_table},
                                                    {"discovery", by_discovery},
                                                    {"beside_discovered", beside_discovered}}};
static_assert(std::ranges::equal(kLocators, kLocatorNames, {}, &NamedLocator::name));

void complete(LocatedBox& site, const Unit& unit, int socket, const SocketMap& topology) {
  FoundBox& box = site.box;
  box.socket = socket;
  box.cpu = box.per_core ? site.place.cpus.front() : topology.msrs(socket).cpus.front();
  box.counters = site.layout.counters;
  box.address = fmt::format("{}.{}.{}", unit.family, socket, box.number);
  box.pmu = unit.lone ? unit.family : fmt::format("{}_{}", unit.family, box.number);
}

}  // namespace

const Result<std::vector<TableEntry>>& Locator::table(int socket) {
  if (!tables_) tables_ = read_discovery_tables(topology_);
  return tables_->at(socket);
}

Located Locator::locate(const Unit& unit) {
  const auto* named = std::ranges::find(kLocators, unit.find.locator, &NamedLocator::name);
  std::vector<LocatedBox> sites;
  std::map<int, Error> failed;
  std::map<int, Layout> layouts;
  for (const int socket : topology_.sockets()) {
    auto found = named->locate(*this, unit, socket);
    if (!found) {
      failed.emplace(socket, found.error());
      continue;
    }
    for (LocatedBox& site : *found) {
      complete(site, unit, socket, topology_);
      layouts.emplace(site.box.number, site.layout);
      sites.push_back(std::move(site));
    }
  }
  if (sites.empty() && !failed.empty()) return failed.begin()->second;

  // A socket that could not be searched is taken to have what the others have.
  for (const auto& [socket, error] : failed) {
    for (const auto& [number, layout] : layouts) {
      sites.push_back({.box = {.number = number}, .layout = layout, .fault = error});
      complete(sites.back(), unit, socket, topology_);
    }
  }
  return sites;
}

}  // namespace pmu::direct
