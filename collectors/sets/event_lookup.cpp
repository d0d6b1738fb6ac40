#include "collectors/sets/event_lookup.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "collectors/base/text.h"
#include "collectors/formats/event_syntax.h"

namespace pmu {
namespace {

/// The names that perf knows with no file. The numbers are those of enum perf_sw_ids.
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

std::optional<Event> from_alias(const Pmu& pmu, const std::string& lower_name) {
  const auto& aliases = pmu.format->aliases;
  const auto found = std::ranges::find_if(
      aliases, [&](const auto& alias) { return to_lower(alias.first) == lower_name; });
  if (found == aliases.end()) return std::nullopt;
  const auto& [name, alias] = *found;
  Event event{.pmu = pmu.family, .alias = name, .scale = alias.scale, .unit = alias.unit};
  // Stacks with eight ports count 32 bytes at a time, and kernels before 2025 say 4.
  if (name.starts_with("bw_in_port") && aliases.contains("bw_in_port7")) {
    event.scale = 32;
    event.unit = "Bytes";
  }
  return event;
}

/// Applies what was written around a name to the event that the name stands for.
Event amended(Event event, const Event& written) {
  event.name = written.name;
  event.terms.insert(event.terms.end(), written.terms.begin(), written.terms.end());
  event.count_user = written.count_user;
  event.count_kernel = written.count_kernel;
  event.boxes = written.boxes;
  event.plain_count = true;
  for (const auto& term : event.terms) {
    if (term.name == "any") event.whole_core = term.value != 0;
  }
  return event;
}

}  // namespace

const Pmu* EventLookup::pmu_named(std::string_view name) const {
  const auto found = std::ranges::find_if(
      machine_.pmus, [&](const Pmu& pmu) { return pmu.family == name || pmu.name == name; });
  return found == machine_.pmus.end() ? nullptr : &*found;
}

Result<Event> EventLookup::from_catalog(const CatalogEvent& entry) const {
  if (entry.fault) return *entry.fault;
  Event event = entry.event;
  // Some generations' drivers have another name for this unit.
  if (event.pmu == "uncore_mdf" && pmu_named("uncore_mdf_sbo") != nullptr) event.pmu += "_sbo";
  return event;
}

Result<std::vector<Site>> EventLookup::sites(const Event& event) const {
  return find_sites(event, machine_, backend_);
}

Error EventLookup::unknown(const std::string& name, const Pmu* pmu) const {
  std::vector<std::string> names;
  for (const auto& entry : catalog_.events()) names.push_back(entry.event.name);
  for (const auto& [own, text] : perfs_own_names()) names.push_back(own);
  std::set<const PmuFormat*> seen;
  for (const auto& each : machine_.pmus) {
    if (!seen.insert(each.format.get()).second) continue;
    for (const auto& [alias, meaning] : each.format->aliases) names.push_back(alias);
  }
  std::erase_if(names, [lower = to_lower(name)](const auto& n) { return to_lower(n) == lower; });
  Error error = invalid(fmt::format("unknown event '{}'{}{}", name,
                                    pmu == nullptr ? "" : " for " + pmu->family,
                                    printable(suggestion(name, names))));
  error.cause = Cause::kUnknownEvent;
  if (catalog_.events().empty()) error.fix = "the vendor's names need a catalog: see --catalog";
  return error;
}

Result<std::vector<Event>> EventLookup::find_bare(const std::string& name) const {
  std::vector<Event> events;
  for (const CatalogEvent* entry : catalog_.find_events(name)) {
    auto event = from_catalog(*entry);
    if (!event) return event.error();
    events.push_back(*std::move(event));
  }
  const std::string lower = to_lower(name);
  if (const auto own = perfs_own_names().find(lower);
      events.empty() && own != perfs_own_names().end()) {
    events.push_back(as_arm_names_it(*parse_event(own->second), pmu_named("cpu")));
  }
  const bool found_elsewhere = !events.empty();
  for (const auto& pmu : machine_.pmus) {
    if (found_elsewhere || std::ranges::count(events, pmu.family, &Event::pmu) > 0) continue;
    if (auto event = from_alias(pmu, lower)) events.push_back(*std::move(event));
  }
  // The files of powercap only stand in for the PMU.
  if (events.size() > 1) std::erase_if(events, [](const Event& e) { return e.pmu == "powercap"; });
  if (events.empty()) return unknown(name, nullptr);

  const auto on_a_core = [](const Event& event) { return event.pmu.starts_with("cpu_"); };
  if (events.size() > 1 && !std::ranges::all_of(events, on_a_core)) {
    return invalid(fmt::format("'{0}' is ambiguous: write {1}/{0}/ or {2}/{0}/", name,
                               printable(events[0].pmu), printable(events[1].pmu)));
  }
  return events;
}

Result<Event> EventLookup::find_on_pmu(const Event& written) const {
  std::string name = to_lower(written.pmu);
  const auto is_known = [&](const std::string& each) {
    return pmu_named(each) != nullptr || machine_.missing.contains(each);
  };
  if (!is_known(name) && is_known("uncore_" + name)) name = "uncore_" + name;
  if (!is_known(name)) {
    std::vector<std::string> families;
    for (const auto& pmu : machine_.pmus) families.push_back(pmu.family);
    return Error{Reason::kNotPresent,
                 fmt::format("this machine has no {}{}", name, suggestion(name, families))};
  }
  const Pmu* pmu = pmu_named(name);
  if (pmu == nullptr || written.alias.empty()) return Event{.pmu = name};

  const std::string lower = to_lower(written.alias);
  std::optional<Event> event = from_alias(*pmu, lower);
  if (!event && lower == "cycles") event = from_alias(*pmu, "cpu-cycles");
  for (const CatalogEvent* entry : catalog_.find_events(lower)) {
    const auto listed = from_catalog(*entry);
    const std::string& family = listed ? listed->pmu : entry->event.pmu;
    if (event || (family != pmu->family && family != name)) continue;
    if (!listed) return listed.error();
    event = *listed;
  }
  if (!event && pmu->format->terms.contains(lower)) event = Event{.terms = {{lower, 1}}};
  if (!event) return unknown(written.alias, pmu);
  event->pmu = name;
  return *std::move(event);
}

Result<std::vector<Event>> EventLookup::find(std::string_view text) const {
  auto written = parse_event(text);
  if (!written) return written.error();
  const std::string first = to_lower(written->pmu);
  if (pmu_named(first) == nullptr &&
      (perfs_own_names().contains(first) || !catalog_.find_events(first).empty())) {
    // "EVENT/inv,cmask=1/": what was taken for an alias is a flag.
    if (!written->alias.empty()) written->terms.push_back({to_lower(written->alias), 1});
    written->alias = std::exchange(written->pmu, "");
  }
  if (!written->pmu.empty()) {
    auto event = find_on_pmu(*written);
    if (!event) return event.error();
    return std::vector{amended(*std::move(event), *written)};
  }
  auto events = find_bare(written->alias);
  if (!events) return events;
  for (auto& event : *events) event = amended(std::move(event), *written);
  return events;
}

}  // namespace pmu
