#include "collectors/plan/sites.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/plan/driver_rules.h"
#include "collectors/plan/encoder.h"
#include "collectors/plan/missing_units.h"

namespace pmu {
namespace {

/// Where direct access was asked for and has the family, the kernel's PMUs are never a fall-back.
std::vector<const Pmu*> pmus_for(const Event& event, const Machine& machine, Backend backend) {
  std::vector<const Pmu*> direct;
  std::vector<const Pmu*> others;
  for (const auto& pmu : machine.pmus) {
    if (pmu.family != event.pmu && pmu.name != event.pmu) continue;
    (pmu.is_direct() ? direct : others).push_back(&pmu);
  }
  const bool only_direct = !direct.empty() || event.pmu.starts_with("uncore_");
  return backend == Backend::kDirect && only_direct ? direct : others;
}

Error no_pmu(const Event& event, const Machine& machine, Backend backend) {
  if (backend == Backend::kDirect && event.pmu.starts_with("uncore_")) {
    return {Reason::kNotPresent,
            fmt::format("direct access knows no {} on this processor", event.pmu),
            "set `backend: perf` for this collector"};
  }
  if (const auto known = machine.missing.find(event.pmu); known != machine.missing.end()) {
    return known->second;
  }
  const bool is_a_sensor = event.pmu.ends_with("_temperature") || event.pmu.ends_with("_voltage");
  return {Reason::kNotPresent,
          "this machine has no " + (is_a_sensor ? in_words(event.pmu) : event.pmu)};
}

/// A repeat over the term "alias" numbers the event's alias, and has a turn for each such alias
/// that the PMU has.
bool repeats_alias(const Event& event) { return event.repeat && event.repeat->term == "alias"; }

Event repeated(Event event, int turn) {
  if (repeats_alias(event)) {
    event.alias += std::to_string(turn);
    return event;
  }
  const Repeat& repeat = *event.repeat;
  std::uint64_t value = std::uint64_t{1} << turn;
  if (!repeat.values.empty()) {
    value = repeat.values.at(turn);
  } else if (repeat.step != 0) {
    const auto base = std::ranges::find(event.terms, repeat.term, &Term::name);
    value = (base == event.terms.end() ? 0 : base->value) + repeat.step * turn;
  }
  event.terms.push_back({repeat.term, value});
  return event;
}

/// One name can mean different things on different processors, and its code tells which.
Result<void> check_alias(const Event& event, const Pmu& pmu) {
  for (const Term& known : event.alias_has) {
    const auto alias = pmu.format->aliases.find(event.alias);
    if (alias == pmu.format->aliases.end() || std::ranges::count(alias->second.terms, known) > 0)
      continue;
    return Error{Reason::kNotSupported,
                 fmt::format("on this processor the kernel's {}/{}/ may count only a part: it is "
                             "known to be whole only with {}={:#x}",
                             pmu.family, event.alias, known.name, known.value),
                 "update pmu-exporter, or give the processor a platform file: see "
                 "docs/adding-a-cpu.md"};
  }
  return {};
}

Result<Site> site_on(const Event& event, const Pmu& pmu) {
  const auto encoding = encode(event, pmu);
  if (!encoding) return encoding.error();
  if (const auto known = check_alias(event, pmu); !known) return known.error();
  if (loses_upper_half(*encoding, pmu)) {
    return Error{Reason::kNotSupported,
                 fmt::format("{}: the driver of {} would silently drop bits {:#x} of config",
                             printable(event.name), pmu.family, encoding->config[0] >> 32 << 32),
                 "only direct access can count it"};
  }
  Site site{.pmu = &pmu,
            .counter = {.event = event.name, .encoding = *encoding, .counters = event.counters}};
  open_unset_filters(pmu, site.counter.encoding);
  if (const auto rule = pmu.limits.restricted.find(encoding->config[0] & 0xff);
      event.counters == 0 && rule != pmu.limits.restricted.end()) {
    site.counter.counters = rule->second;
  }
  if (!event.alias.empty()) {
    const Alias& alias = pmu.format->aliases.at(event.alias);
    site.counter.level = alias.level;
    site.counter.path = alias.path;
    site.counter.wrap = alias.wrap;
    site.counter.cpu_clock = alias.cpu_clock;
    if (!event.plain_count) site.scale = alias.scale;
  }
  return site;
}

Result<void> add_sites(const Event& event, const Pmu& pmu, const Machine& machine,
                       std::vector<Site>& sites) {
  for (int turn = 0; turn < (event.repeat ? event.repeat->count : 1); ++turn) {
    auto site = site_on(event.repeat ? repeated(event, turn) : event, pmu);
    if (!site && repeats_alias(event) && site.error().reason == Reason::kNotPresent) continue;
    if (!site) return site.error();
    for (const auto& box : pmu.boxes) {
      if (event.number.value_or(box.number) != box.number) continue;
      site->box = &box;
      site->labels = box.labels;
      if (event.repeat) {
        for (const auto& label : event.repeat->labels) site->labels[label] = std::to_string(turn);
        add_controller_node(machine, site->labels);
      }
      if (event.whole_core) site->labels.erase("cpu");
      sites.push_back(*site);
    }
  }
  return {};
}

/// The other sockets may list it too, and count nothing.
Site of_the_lead_socket(const std::vector<Site>& sites, const Machine& machine) {
  const auto lead = std::ranges::find_if(sites, [&](const Site& site) {
    const auto socket = site.labels.find("socket");
    return socket != site.labels.end() && parse_int(socket->second) == machine.lead_socket;
  });
  return lead == sites.end() ? sites.front() : *lead;
}

/// Gives each site to the socket at the other end of its links.
Result<void> swap_sockets(const Machine& machine, std::vector<Site>& sites) {
  const std::vector<int> sockets = sockets_of(machine);
  if (sockets.size() != 2) {
    return Error{sockets.size() == 1 ? Reason::kNotPresent : Reason::kNotSupported,
                 "its counters do not tell one other socket from another, so it needs exactly two",
                 "", 0, Cause::kRuledOut};
  }
  for (Site& site : sites) {
    const bool is_first = find_cpu(machine, site.box->cpu)->socket == sockets[0];
    site.labels = labels_of_socket(machine, sockets[is_first ? 1 : 0]);
  }
  return {};
}

/// Moves each site to the box that another PMU has on the same CPU.
Result<void> join_groups_of(const std::string& name, const Machine& machine,
                            std::vector<Site>& sites) {
  const auto other = std::ranges::find(machine.pmus, name, &Pmu::name);
  const Error absent{Reason::kNotPresent, fmt::format("this machine has no {}", name)};
  if (other == machine.pmus.end()) return absent;
  for (Site& site : sites) {
    const auto box = std::ranges::lower_bound(other->boxes, site.box->cpu, {}, &Box::cpu);
    if (box == other->boxes.end() || box->cpu != site.box->cpu || !site.pmu->is_perf())
      return absent;
    site.counter.perf_type = std::get<PerfSpec>(site.pmu->kind).type;
    site.pmu = &*other;
    site.box = &*box;
  }
  return {};
}

std::optional<InterruptedCpu> interrupted_by_reading(const Site& site) {
  using Role = InterruptedCpu::Role;
  const Box& box = *site.box;
  const bool is_perf = std::holds_alternative<PerfSpec>(box.kind.value_or(site.pmu->kind));
  if (!is_perf && !box.file_reader) return std::nullopt;
  const CpuId cpu = is_perf ? box.cpu : *box.file_reader;
  if (box.labels.contains("core")) return InterruptedCpu{cpu, Role::kOwner};
  return InterruptedCpu{cpu,
                        site.pmu->quirks.reads_on_any_cpu ? Role::kAnyOfItsDie : Role::kDelegate};
}

}  // namespace

Result<std::vector<Site>> find_sites(const Event& event, const Machine& machine, Backend backend) {
  const auto pmus = pmus_for(event, machine, backend);
  if (pmus.empty()) return no_pmu(event, machine, backend);

  std::vector<Site> sites;
  Error nowhere{Reason::kNotPresent, fmt::format("no {} unit can count {}", event.pmu, event.name)};
  for (const Pmu* pmu : pmus) {
    if (pmu->fault) return *pmu->fault;
    const auto added = add_sites(event, *pmu, machine, sites);
    if (added) continue;
    // A PMU that lacks the alias has no such thing to count, like a core of the other kind.
    if (added.error().reason != Reason::kNotPresent) return added.error();
    nowhere = added.error();
  }
  if (sites.empty()) {
    return find_isolated(event, machine, backend).empty() ? nowhere : left_to_isolation();
  }
  if (event.boxes == BoxChoice::kOnePerMachine) sites = {of_the_lead_socket(sites, machine)};
  if (event.boxes == BoxChoice::kOfTheOtherSocket) {
    if (const auto swapped = swap_sockets(machine, sites); !swapped) return swapped.error();
  }
  if (!event.read_with.empty()) {
    if (const auto joined = join_groups_of(event.read_with, machine, sites); !joined)
      return joined.error();
  }
  return sites;
}

std::vector<const IsolatedBox*> find_isolated(const Event& event, const Machine& machine,
                                              Backend backend) {
  std::vector<const IsolatedBox*> boxes;
  if (event.boxes == BoxChoice::kOnePerMachine) return boxes;
  for (const Pmu* pmu : pmus_for(event, machine, backend)) {
    if (pmu->isolated.empty()) continue;
    if (!encode(event.repeat ? repeated(event, 0) : event, *pmu)) continue;
    for (const IsolatedBox& box : pmu->isolated) boxes.push_back(&box);
  }
  return boxes;
}

Error left_to_isolation() {
  return {Reason::kDisabled, "the kernel would read it by interrupting an isolated CPU",
          "leave the first CPU of each socket out of the isolated set, or set "
          "`count_isolated_cpus: true`"};
}

SourceSpec empty_source(const Site& site) {
  const Pmu& pmu = *site.pmu;
  return {.kind = site.box->kind.value_or(pmu.kind),
          .pmu = pmu.name,
          .cpu = site.box->cpu,
          .programmable =
              rules_of(pmu.kind).holds_counters && !pmu.limits.free_running && !site.counter.level,
          .max_rate = pmu.limits.max_rate,
          .wraps_in = pmu.limits.wraps_in,
          .falls_at_wrap = pmu.limits.falls_at_wrap,
          .sticks_at_bits = pmu.limits.sticks_at_bits,
          .always_moves = pmu.limits.always_moves,
          .counts_energy = pmu.limits.refresh > Duration::zero() && !site.counter.level,
          .interrupts = interrupted_by_reading(site)};
}

}  // namespace pmu
