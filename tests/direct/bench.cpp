#include "tests/direct/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tests/rig/servers.h"

namespace pmu::test {
namespace {

template <typename T>
T or_throw(Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  return *std::move(result);
}

std::string folder_of(const std::string& function) {
  return "/sys/bus/pci/devices/0000:" + function;
}

}  // namespace

direct::GroupSpec events_on(const std::string& address, const std::vector<std::uint64_t>& configs,
                            std::uint64_t config1) {
  direct::GroupSpec spec{.address = address};
  for (const std::uint64_t config : configs) {
    spec.counters.push_back(
        {.event = fmt::format("{:#x}", config), .encoding = {{config, config1}}});
  }
  return spec;
}

SourceSpec source_of(const direct::GroupSpec& group) {
  return {.kind = DirectSpec{group.address}, .counters = group.counters};
}

Bench::Bench(std::string map) : host(server(map)), map_(std::move(map)) {
  for (const int socket : {0, 1}) {
    if (map_ == "haswell-ep") build_haswell(socket);
    if (map_ == "skylake-sp") build_skylake(socket);
    if (map_ == "icelake-sp") build_ice_lake(socket);
    if (map_ == "sapphirerapids") build_sapphire_rapids(socket);
    registers.set(msr(socket, 0x606), 14 << 8);
    registers.set(msr(socket, 0x611), 1);
    registers.set(msr(socket, 0x619), 1);
    registers.set(msr(socket, 0x1a2), 100 << 16);
  }
}

std::unique_ptr<direct::Engine> Bench::new_engine() {
  auto engine = std::make_unique<direct::Engine>(host, registers, folder.path() + "/run");
  or_throw(engine->survey(map_));
  return engine;
}

direct::Engine& Bench::engine() {
  if (!engine_) engine_ = new_engine();
  return *engine_;
}

void Bench::kill() {
  registers.read_only = true;
  engine_.reset();
  registers.read_only = false;
}

direct::FoundUnit Bench::unit(const std::string& family) {
  const auto units = or_throw(engine().survey(map_));
  return units.at(std::ranges::find(units, family, &direct::FoundUnit::family) - units.begin());
}

direct::GroupId Bench::open(const direct::GroupSpec& spec) { return or_throw(engine().open(spec)); }

std::vector<std::uint64_t> Bench::counts(direct::GroupId group) {
  std::vector<std::uint64_t> counts;
  const Reading reading = or_throw(engine().read(group));
  for (const Value& value : reading.values) counts.push_back(value.count);
  return counts;
}

void Bench::pass(Duration time) {
  const Duration end = host.now() + time;
  while (host.now() < end) {
    const Duration step = std::min(engine().tend(), end) - host.now();
    if (step <= Duration::zero()) throw std::runtime_error("the engine asks to be tended forever");
    registers.advance(step);
    host.advance(step);
  }
}

void Bench::add_function(const std::string& function, int id) {
  host.set_file(folder_of(function) + "/vendor", "0x8086");
  host.set_file(folder_of(function) + "/device", fmt::format("{:#06x}", id));
}

void Bench::hide_function(const std::string& function) { host.remove_file(folder_of(function)); }

// Node ids are the reverse of the sockets, so that only the map gives the right answer.
void Bench::add_ubox(const std::string& function, int id, int socket, std::uint64_t node_id,
                     std::uint64_t node_map) {
  add_function(function, id);
  registers.set(pci(function, node_id), 1 - socket);
  registers.set(pci(function, node_map), 077777701);
}

void Bench::add_box(Register control, int control_step, std::uint64_t counter,
                    std::uint64_t enable) {
  Register count = control;
  count.address = counter;
  for (int i = 0; i < 4; ++i) {
    registers.add_counter(control, count, enable);
    control.address += control_step;
    count.address += control.space == direct::Space::kMsr ? 1 : 8;
  }
}

void Bench::build_haswell(int socket) {
  const std::string bus = socket == 0 ? "7f:" : "ff:";
  add_ubox(bus + "10.5", 0x2f1e, socket, 0x40, 0x54);
  add_function(bus + "08.2", 0x2f32);
  add_box(pci(bus + "08.2", 0xd8), 4, 0xa0);
}

void Bench::build_skylake(int socket) {
  add_ubox(socket == 0 ? "00:08.0" : "80:08.0", 0x2014, socket, 0xc0, 0xd4);
  const std::string bus = socket == 0 ? "17:" : "85:";
  add_function(bus + "1e.3", 0x2083);
  registers.set(pci(bus + "1e.3", 0x9c), 0b101);
  add_box(msr(socket, 0xe01), 1, 0xe08);
  add_function(bus + "0a.2", 0x2042);
  add_box(pci(bus + "0a.2", 0xd8), 4, 0xa0);
  registers.set(msr(socket, 0x300), socket == 0 ? 0x80000000003a1700 : 0x8000000000ae8580);
}

void Bench::build_ice_lake(int socket) {
  const std::string bus = socket == 0 ? "7e:" : "fe:";
  add_ubox(bus + "00.0", 0x3450, socket, 0xc0, 0xd4);
  const std::string capabilities = socket == 0 ? "7f:1e.3" : "ff:1e.3";
  add_function(capabilities, 0x345b);
  registers.set_wide(pci(capabilities, 0x9c), 0xfffffffff0);
  for (const std::uint64_t base : {0xe00, 0xf0a, 0xb6e})
    add_box(msr(socket, base + 1), 1, base + 8);
  add_box(msr(socket, 0xa58), 1, 0xa51);

  for (const char* link : {"02.1", "03.1"}) {
    add_function(bus + link, 0x3441);
    add_box(pci(bus + link, 0x350), 8, 0x320);
  }
  registers.set(pci(bus + "02.1", 0x120), 1 << 4);
  registers.set(pci(bus + "02.1", 0x94), (1 - socket) << 16);

  // The second controller of socket 0 is at 0x20_0008_0000.
  add_function(bus + "00.1", 0x3451);
  registers.set(pci(bus + "00.1", 0xd0), 0x4000 + socket);
  for (const int controller : {0, 1, 2, 3}) {
    registers.set(pci(bus + "00.1", 0xd8 + 4 * controller), 0x80 * controller);
  }
  if (socket == 0) add_box(mmio(0x20000a6840), 4, 0x20000a6808);
}

void Bench::build_sapphire_rapids(int socket) {
  const std::string bus = socket == 0 ? "7e:" : "fe:";
  add_ubox(bus + "00.0", 0x3250, socket, 0xc0, 0xd4);
  const std::string holder = socket == 0 ? "6a:03.1" : "e7:03.1";
  const std::uint64_t table = table_of(socket);
  add_function(holder, 0x09a7);
  registers.set(pci(holder, 0x100), 0x140 << 20 | 0x0b);
  registers.set(pci(holder, 0x140), 0x23);
  registers.set(pci(holder, 0x148), 1);
  registers.set(pci(holder, 0x10), table);
  host.set_file(folder_of(holder) + "/resource",
                fmt::format("{:#x} {:#x} 0x40200", table, table + 0xfff));

  constexpr std::uint64_t kMsrBox = 4 | 2 << 8 | 48 << 16 | 8 << 24;
  constexpr std::uint64_t kMmioBox = 4 | 0x40 << 8 | 48 << 16 | 8 << 24 | 1ULL << 62;
  constexpr std::uint64_t kPciBox = 4 | 0x30 << 8 | 48 << 16 | 8 << 24 | 2ULL << 62;
  const std::uint64_t m2m = (socket == 0 ? 0x7e : 0xfe) << 20 | 12 << 15 | 0x438;
  const std::vector<std::vector<std::uint64_t>> entries = {{4 << 8 | 8 << 16, 0x2ff0, 0},
                                                           {kMsrBox, 0x2000, 0},
                                                           {kMsrBox, 0x2010, 1 << 16},
                                                           {kMmioBox, table + 0x122800, 6},
                                                           {kPciBox, m2m, 7},
                                                           {kMsrBox, 0x3000, 1},
                                                           {~0ULL, ~0ULL, ~0ULL}};
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    for (std::size_t word = 0; word < 3; ++word) {
      registers.set(mmio(table + 32 * entry + 8 * word), entries[entry][word]);
    }
  }
  add_function(bus + "0c.0", 0x324a);
  add_function(bus + "00.1", 0x3251);
  registers.set(pci(bus + "00.1", 0xd0), table >> 23);
  for (const std::uint64_t base : {0x2000, 0x2020})
    add_box(msr(socket, base + 2), 1, base + 8, 0xff);
  add_box(mmio(table + 0x122840), 4, table + 0x122808, 0xff);
  add_box(pci(bus + "0c.0", 0x468), 8, 0x440, 0xff);
}

}  // namespace pmu::test
