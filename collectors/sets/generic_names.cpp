#include "collectors/sets/generic_names.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "collectors/base/text.h"
#include "collectors/formats/event_syntax.h"

namespace pmu {
namespace {

/// The numbers are those of enum perf_sw_ids.
const std::map<std::string, std::string_view>& perfs_own_names() {
  static const std::map<std::string, std::string_view> kNames = {
      {"cycles", "cpu/cpu-cycles/"},
      {"instructions", "cpu/instructions/"},
      {"branches", "cpu/branch-instructions/"},
      {"tsc", "msr/tsc/"},
      {"cpu-clock", "software/config=0/"},
      {"task-clock", "software/config=1/"},
      {"page-faults", "software/config=2/"},
      {"faults", "software/config=2/"},
      {"context-switches", "software/config=3/"},
      {"cs", "software/config=3/"},
      {"cpu-migrations", "software/config=4/"},
      {"migrations", "software/config=4/"},
      {"minor-faults", "software/config=5/"},
      {"major-faults", "software/config=6/"},
      {"alignment-faults", "software/config=7/"},
      {"emulation-faults", "software/config=8/"},
      {"cgroup-switches", "software/config=11/"},
      // perf's generic names, which a machine without a core PMU lacks and yet are no misspelling.
      {"cpu-cycles", "cpu/cpu-cycles/"},
      {"ref-cycles", "cpu/ref-cycles/"},
      {"branch-instructions", "cpu/branch-instructions/"},
      {"branch-misses", "cpu/branch-misses/"},
      {"cache-references", "cpu/cache-references/"},
      {"cache-misses", "cpu/cache-misses/"},
      {"bus-cycles", "cpu/bus-cycles/"},
      {"stalled-cycles-frontend", "cpu/stalled-cycles-frontend/"},
      {"stalled-cycles-backend", "cpu/stalled-cycles-backend/"}};
  return kNames;
}

/// Arm's driver describes the same events under the architecture's names. The pairs are those of
/// armv8_pmuv3_perf_map in drivers/perf/arm_pmuv3.c.
Event as_arm_names_it(Event event, const Pmu* core) {
  static const std::map<std::string, std::string> kNames = {
      {"cpu-cycles", "cpu_cycles"},
      {"instructions", "inst_retired"},
      {"branch-instructions", "br_retired"},
      {"branch-misses", "br_mis_pred"},
      {"cache-references", "l1d_cache"},
      {"cache-misses", "l1d_cache_refill"},
      {"bus-cycles", "bus_cycles"},
      {"stalled-cycles-frontend", "stall_frontend"},
      {"stalled-cycles-backend", "stall_backend"}};
  const auto other = kNames.find(event.alias);
  if (other != kNames.end() && core != nullptr && core->format->aliases.contains(other->second)) {
    event.alias = other->second;
  }
  return event;
}

/// Each name with its config for PERF_TYPE_HW_CACHE, as in perf_event_open(2).
std::map<std::string, int> make_cache_events() {
  constexpr std::array kCaches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array<std::pair<const char*, const char*>, 3> kOperations{
      {{"loads", "load"}, {"stores", "store"}, {"prefetches", "prefetch"}}};
  std::map<std::string, int> events;
  for (int cache = 0; cache < std::ssize(kCaches); ++cache) {
    const std::string_view name = kCaches.at(cache);
    for (int operation = 0; operation < std::ssize(kOperations); ++operation) {
      const bool only_loads = name == "iTLB" || name == "branch";
      if ((only_loads && operation != 0) || (name == "L1-icache" && operation == 1)) continue;
      const auto& [several, one] = kOperations.at(operation);
      events[fmt::format("{}-{}", name, several)] = cache | operation << 8;
      events[fmt::format("{}-{}-misses", name, one)] = cache | operation << 8 | 1 << 16;
    }
  }
  return events;
}

const std::map<std::string, int>& cache_events() {
  static const auto kEvents = make_cache_events();
  return kEvents;
}

}  // namespace

std::vector<std::string> generic_event_names() {
  std::vector<std::string> names;
  for (const auto& [name, text] : perfs_own_names()) names.push_back(name);
  for (const auto& [name, config] : cache_events()) names.push_back(name);
  return names;
}

std::optional<Event> generic_event(std::string_view name, const Pmu* core) {
  const std::string lower = to_lower(name);
  if (const auto own = perfs_own_names().find(lower); own != perfs_own_names().end())
    return as_arm_names_it(*parse_event(own->second), core);
  for (const auto& [each, config] : cache_events()) {
    if (to_lower(each) == lower) return Event{.name = each, .pmu = "cpu", .generic_cache = config};
  }
  return std::nullopt;
}

}  // namespace pmu
