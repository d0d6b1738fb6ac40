#include "collectors/sets/event_lookup.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "collectors/base/text.h"
#include "collectors/formats/event_syntax.h"
#include "collectors/sets/generic_names.h"

namespace pmu {
namespace {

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
  std::vector<std::string> names = generic_event_names();
  for (const auto& entry : catalog_.events()) names.push_back(entry.event.name);
  std::set<const PmuFormat*> seen;
  for (const auto& each : machine_.pmus) {
    if (!seen.insert(each.format.get()).second) continue;
    for (const auto& [alias, meaning] : each.format->aliases) names.push_back(alias);
  }
  std::erase_if(names, [lower = to_lower(name)](const auto& n) { return to_lower(n) == lower; });
  const std::string hint = printable(suggestion(name, names));
  Error error = invalid(fmt::format("unknown event '{}'{}{}", name,
                                    pmu == nullptr ? "" : " for " + pmu->family, hint));
  error.cause = Cause::kUnknownEvent;
  if (catalog_.events().empty() && hint.empty()) error.fix = kInstallCatalog;
  return error;
}

std::vector<Event> EventLookup::find_likwids(const std::string& lower_name) const {
  if (likwid_.empty()) return {};
  if (!likwid_names_) likwid_names_ = load_likwid_names(likwid_).value_or({});
  std::vector<Event> events;
  for (const auto& [key, unit] : likwid_names_->units) {
    for (const auto& [name, terms] : unit.events) {
      if (terms && to_lower(name) == lower_name)
        events.push_back({.pmu = unit.pmu, .terms = *terms});
    }
  }
  for (const auto& [key, unit] : likwid_names_->fixed) {
    const auto is_it = [&](const std::string& name) { return to_lower(name) == lower_name; };
    if (!events.empty() || std::ranges::none_of(unit.names, is_it)) continue;
    if (unit.direct && backend_ != Backend::kDirect) continue;
    const auto here =
        std::ranges::find_if(unit.choices, [&](const Event& e) { return !!sites(e); });
    const Event& choice = here == unit.choices.end() ? unit.choices.front() : *here;
    const Pmu* pmu = pmu_named(choice.pmu);
    const bool has_alias = pmu != nullptr && !choice.alias.empty();
    events.push_back(has_alias ? from_alias(*pmu, choice.alias).value_or(choice) : choice);
  }
  return events;
}

Result<std::vector<Event>> EventLookup::find_bare(const std::string& name) const {
  std::vector<Event> events;
  for (const CatalogEvent* entry : catalog_.find_events(name)) {
    auto event = from_catalog(*entry);
    if (!event) return event.error();
    events.push_back(*std::move(event));
  }
  const std::string lower = to_lower(name);
  if (auto own = generic_event(lower, pmu_named("cpu")); own && events.empty())
    events.push_back(*std::move(own));
  const bool found_elsewhere = !events.empty();
  for (const auto& pmu : machine_.pmus) {
    if (found_elsewhere || std::ranges::count(events, pmu.family, &Event::pmu) > 0) continue;
    if (auto event = from_alias(pmu, lower)) events.push_back(*std::move(event));
  }
  // The files of powercap only stand in for the PMU.
  if (events.size() > 1) std::erase_if(events, [](const Event& e) { return e.pmu == "powercap"; });
  if (events.empty()) events = find_likwids(lower);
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
  // No PMU has a dot in its name, so this is "EVENT.UMASK/term=value/".
  if (!is_known(name) && name.find('.') != std::string::npos) return unknown(written.pmu, nullptr);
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
  for (const Event& likwids : event ? std::vector<Event>{} : find_likwids(lower)) {
    if (likwids.pmu == pmu->family) event = likwids;
  }
  if (!event) return unknown(written.alias, pmu);
  event->pmu = name;
  return *std::move(event);
}

Result<std::vector<Event>> EventLookup::find(std::string_view text) const {
  auto written = parse_event(text);
  if (!written) return written.error();
  const std::string first = to_lower(written->pmu);
  if (pmu_named(first) == nullptr &&
      (generic_event(first, nullptr) || !catalog_.find_events(first).empty())) {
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
