#include "collectors/plan/collector_planner.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/plan/caveats.h"
#include "collectors/plan/ceilings.h"
#include "collectors/plan/draft.h"
#include "collectors/plan/packing.h"
#include "collectors/plan/resolver.h"
#include "collectors/plan/scopes.h"

namespace pmu {
namespace {

constexpr Duration kIdleInterval = std::chrono::seconds{60};

bool is_by_design(Cause cause) {
  return cause == Cause::kNoEvent || cause == Cause::kRuledOut || cause == Cause::kNeedsSwitch;
}

std::string family_of(const std::vector<const Input*>& inputs) {
  for (const Input* input : inputs) {
    if (!input->sites.empty()) return input->sites.front().pmu->family;
  }
  return "counter";
}

/// A unit's limit may suit only the built-in metrics. An event for a queue's occupancy adds the
/// queue's depth in every cycle.
void allow_for_occupancy(SourceSpec& source) {
  constexpr double kFastestOccupancy = 1e12;
  if (source.programmable && source.max_rate > 0) {
    source.max_rate = std::max(source.max_rate, kFastestOccupancy);
  }
}

class CollectorPlanner {
 public:
  CollectorPlanner(const CollectorDefinition& definition, const Machine& machine,
                   const CollectorSettings& settings, ResolverOptions options)
      : definition_(definition),
        machine_(machine),
        settings_(settings),
        granular_keys_(keys_of(definition, settings)),
        resolver_(definition.bindings, machine, preferring(std::move(options), granular_keys_)) {}

  void fill(CollectorPlan& plan) {
    Layout layout;
    for (const auto& metric : definition_.metrics) {
      Family family{metric.name, metric.help, metric.type, metric.buckets, {}, metric.unit};
      for (const auto& series : metric.series) draft_series(metric, series, family, plan);
      if (metric.lists_pci_devices && !drafts_.empty()) draft_pci_devices(metric, family, plan);
      if (family.series.empty()) continue;
      plan.samples |= metric.type == MetricType::kHistogram;
      layout.push_back(std::move(family));
    }
    plan.layout = std::make_shared<Layout>(std::move(layout));
    plan.ceilings = find_ceilings(definition_, *plan.layout);
    place_counters(plan);
    add_caveats(machine_, plan);
  }

 private:
  static std::vector<std::string> keys_of(const CollectorDefinition& definition,
                                          const CollectorSettings& settings) {
    const auto found = definition.granularities.find(
        settings.granularity.value_or(definition.default_granularity));
    return found == definition.granularities.end() ? std::vector<std::string>{} : found->second;
  }

  static ResolverOptions preferring(ResolverOptions options, const std::vector<std::string>& keys) {
    options.wanted_labels = keys;
    std::erase(options.wanted_labels, "numa_node");
    return options;
  }

  std::vector<std::string> keys_of(const MetricDefinition& metric) const {
    if (metric.whole_machine) return {};
    std::vector<std::string> keys{"socket"};
    if (metric.granular) {
      keys.emplace_back("die");
      keys.insert(keys.end(), granular_keys_.begin(), granular_keys_.end());
    }
    keys.insert(keys.end(), metric.by.begin(), metric.by.end());
    return keys;
  }

  bool is_selected(const SeriesDefinition& series) const {
    return std::ranges::all_of(definition_.options, [&](const auto& entry) {
      const auto& [name, option] = entry;
      const auto& list =
          settings_.lists.contains(name) ? settings_.lists.at(name) : option.default_list;
      return !series.labels.contains(option.selects) ||
             std::ranges::count(list, series.labels.at(option.selects)) > 0;
    });
  }

  /// It has no sites yet.
  Draft draft_of(const Formula& formula) const {
    Draft draft{.program = std::make_shared<const Program>(formula)};
    for (const auto& name : draft.program->inputs()) draft.inputs.push_back(&resolver_.input(name));
    return draft;
  }

  /// The parts of one socket. There are none where the role's boxes do not tell them apart.
  std::vector<Draft> parts_of(const std::string& socket, const HighestPart& part) {
    const auto& resolved = resolver_.role(part.role);
    if (!resolved) return {};
    const Draft each = draft_of(resolved->formula);
    std::vector<Draft> parts;
    for (Scope& scope : split_into_scopes(each.inputs, {"socket", part.by}, machine_).counted) {
      if (scope.labels["socket"] != socket || !scope.labels.contains(part.by)) continue;
      parts.emplace_back(each).sites = std::move(scope.sites);
    }
    return parts;
  }

  void draft_series(const MetricDefinition& metric, const SeriesDefinition& series, Family& family,
                    CollectorPlan& plan) {
    if (!is_selected(series)) return;
    const bool is_a_stand_in = !series.instead_of.empty();
    if (is_a_stand_in && resolver_.role(series.instead_of)) return;
    const auto& resolved = resolver_.role(series.role);
    if (!resolved) {
      const Error& error = resolved.error();
      if ((is_a_stand_in || series.own_to_some) && error.cause == Cause::kNoEvent) return;
      plan.omissions.push_back(
          {metric.name, series.labels, error, series.optional, is_by_design(error.cause)});
      return;
    }
    Draft anywhere = draft_of(resolved->formula);
    anywhere.metric = &metric;
    anywhere.optional = series.optional;
    const std::vector<const Input*>& inputs = anywhere.inputs;

    const bool has_node = series.node == NodeRule::kAlways ||
                          (series.node != NodeRule::kNever && !machine_.memory_only_nodes);
    auto keys = keys_of(metric);
    if (!has_node) std::erase(keys, "numa_node");
    Scopes scopes = split_into_scopes(inputs, keys, machine_);
    report_gaps(metric, series, inputs, scopes, plan);
    for (auto& scope : scopes.counted) {
      Draft draft = anywhere;
      draft.sites = std::move(scope.sites);
      if (!metric.worked_out_by.empty() && !draft.program->linear()) {
        const std::vector<Draft> parts = split_draft(draft, metric.worked_out_by);
        if (parts.size() > 1) draft = sum_of_parts(draft, resolved->formula, parts);
      }
      if (const auto& part = series.times_highest) {
        if (!scope.labels.contains("socket")) continue;
        const std::vector<Draft> parts = parts_of(scope.labels.at("socket"), *part);
        if (parts.empty()) continue;
        draft = times_highest(resolved->formula, draft, resolver_.role(part->role)->formula, parts);
      }
      if (!has_node || metric.whole_machine) scope.labels.erase("numa_node");
      scope.labels.insert(series.labels.begin(), series.labels.end());
      scope.labels.insert(resolved->labels.begin(), resolved->labels.end());
      family.series.push_back(std::move(scope.labels));
      drafts_.push_back(std::move(draft));
    }
  }

  /// Gives a reason for each part of the machine that lacks a series which the rest has.
  void report_gaps(const MetricDefinition& metric, const SeriesDefinition& series,
                   const std::vector<const Input*>& inputs, const Scopes& scopes,
                   CollectorPlan& plan) const {
    std::set<std::string> explained;
    const auto omit = [&](Labels place, Error why) {
      place.insert(series.labels.begin(), series.labels.end());
      plan.omissions.push_back({metric.name, std::move(place), std::move(why)});
    };
    const auto note_socket = [&](const Labels& labels) {
      if (labels.contains("socket")) explained.insert(labels.at("socket"));
    };
    for (const Scope& scope : scopes.counted) note_socket(scope.labels);
    for (const Labels& place : scopes.isolated) {
      note_socket(place);
      omit(place, left_to_isolation());
    }
    if (series.optional || metric.whole_machine || !definition_.on_every_socket) return;
    for (const int socket : sockets_of(machine_)) {
      if (explained.contains(std::to_string(socket))) continue;
      omit({{"socket", std::to_string(socket)}},
           {Reason::kNotPresent,
            fmt::format("the kernel shows no {} that is known to be in socket {}",
                        family_of(inputs), socket)});
    }
  }

  void draft_pci_devices(const MetricDefinition& metric, Family& family, CollectorPlan& plan) {
    if (!knows_a_root_bus(machine_)) {
      const Error why{Reason::kNotPresent, "the kernel does not say which bus a PCIe stack serves"};
      plan.omissions.push_back({.metric = metric.name, .error = why, .optional = true});
    }
    const auto one = std::make_shared<const Program>(Formula::of(1));
    for (const auto& device : machine_.pci_devices) {
      if (device.port.empty()) continue;
      family.series.push_back(device.port);
      family.series.back().insert(device.identity.begin(), device.identity.end());
      drafts_.push_back({.program = one, .metric = &metric});
    }
  }

  void place_counters(CollectorPlan& plan) {
    std::vector<std::vector<const Site*>> bundles;
    for (const auto& draft : drafts_) {
      auto& bundle = bundles.emplace_back();
      for (std::size_t i = 0; i < draft.inputs.size(); ++i) {
        if (draft.inputs[i]->kind == Input::Kind::kProbe) add_probe(*draft.inputs[i], plan);
        if (draft.inputs[i]->kind != Input::Kind::kEvent) continue;
        bundle.insert(bundle.end(), draft.sites[i].begin(), draft.sites[i].end());
      }
      for (const Site* site : bundle)
        plan.refresh = std::max(plan.refresh, site->pmu->limits.refresh);
    }

    Packing packing = pack(bundles, machine_);
    for (std::size_t d = 0; d < drafts_.size(); ++d) {
      const Draft& draft = drafts_[d];
      SeriesPlan series{.program = draft.program,
                        .highest = draft.metric->highest,
                        .never_zero = draft.metric->never_zero,
                        .optional = draft.optional,
                        .in_history = draft.metric->in_history};
      for (std::size_t i = 0; i < draft.inputs.size(); ++i) {
        series.inputs.push_back(connect(*draft.inputs[i], draft.sites[i], packing.placements[d]));
      }
      plan.series.push_back(std::move(series));
    }
    plan.sources = std::move(packing.sources);
    if (definition_.has_users_events) std::ranges::for_each(plan.sources, allow_for_occupancy);
    plan.units = std::move(packing.units);
    plan.combines_estimates = packing.split_a_bundle;
  }

  void add_probe(const Input& input, CollectorPlan& plan) {
    if (!probe_numbers_.try_emplace(&input, plan.probes.size()).second) return;
    ProbeSpec probe{.has_clock = !input.probe->clock.empty(),
                    .has_activity = !input.probe->activity.empty(),
                    .speeds = input.probe->speeds};
    for (std::size_t i = 0; i < input.sites.size(); ++i) {
      auto& box = probe.boxes.emplace_back(empty_source(input.sites[i]));
      box.counters.push_back(input.sites[i].counter);
      if (!input.activity.empty()) box.counters.push_back(input.activity[i].counter);
    }
    plan.probes.push_back(std::move(probe));
  }

  InputPlan connect(const Input& input, const std::vector<const Site*>& sites,
                    const std::map<const Site*, Placement>& placements) const {
    if (input.kind == Input::Kind::kBoxCount)
      return {.constant = static_cast<double>(sites.size())};
    InputPlan plan;
    for (const Site* site : sites) {
      if (input.kind == Input::Kind::kProbe) {
        const auto box = static_cast<std::size_t>(site - input.sites.data());
        plan.operands.push_back(
            {.source = probe_numbers_.at(&input), .counter = box, .level = true});
      } else {
        const Placement placed = placements.at(site);
        plan.operands.push_back({probe_numbers_.size() + placed.source, placed.counter, site->scale,
                                 site->counter.level});
      }
    }
    return plan;
  }

  const CollectorDefinition& definition_;
  const Machine& machine_;
  const CollectorSettings& settings_;
  std::vector<std::string> granular_keys_;
  Resolver resolver_;
  std::vector<Draft> drafts_;
  std::map<const Input*, std::size_t> probe_numbers_;
};

/// The omission that best explains a collector with no series.
Error first_cause(const std::vector<Omission>& omissions) {
  if (omissions.empty()) return {Reason::kNotPresent, "this machine has no unit for it"};
  const auto vagueness = [](const Omission& omission) {
    return std::tuple{omission.optional, omission.error.cause == Cause::kNoEvent,
                      omission.error.cause == Cause::kRuledOut};
  };
  return std::ranges::min(omissions, {}, vagueness).error;
}

void choose_interval(const CollectorDefinition& definition, const CollectorSettings& settings,
                     CollectorPlan& plan) {
  // A short default is there for a histogram, and without one would only cost wake-ups.
  const bool lost_its_histogram =
      !plan.samples &&
      std::ranges::count(definition.metrics, MetricType::kHistogram, &MetricDefinition::type) > 0;
  plan.interval =
      settings.interval.value_or(lost_its_histogram ? kIdleInterval : definition.interval);
  if (plan.reads_energy() && plan.interval < plan.refresh) {
    plan.interval = plan.refresh;
    plan.warnings.push_back(
        fmt::format("its interval is raised to {:g} s: finer readings of energy are a side channel",
                    to_seconds(plan.interval)));
  }
}

void list_dies(const Machine& machine, CollectorPlan& plan) {
  const auto is_shared = [](const SourceSpec& source) {
    return source.interrupts && source.interrupts->role != InterruptedCpu::Role::kOwner;
  };
  if (std::ranges::none_of(plan.sources, is_shared)) return;
  std::map<std::pair<int, int>, std::vector<CpuId>> dies;
  for (const Cpu& cpu : machine.cpus) {
    if (!cpu.excluded) dies[{cpu.socket, machine.several_dies ? cpu.die : 0}].push_back(cpu.id);
  }
  for (auto& [place, cpus] : dies) plan.dies.push_back(std::move(cpus));
}

/// Linux reads these counters on the caller's CPU whenever that is in the same socket, though each
/// die has registers of its own. See __perf_event_read_cpu() in kernel/events/core.c.
void keep_reads_off_other_dies(const Machine& machine, CollectorPlan& plan) {
  if (!machine.several_dies) return;
  const auto confine = [&](SourceSpec& source) {
    if (!source.interrupts || source.interrupts->role != InterruptedCpu::Role::kAnyOfItsDie) return;
    const Cpu& own = *find_cpu(machine, source.interrupts->cpu);
    for (const Cpu& cpu : machine.cpus) {
      if (cpu.socket != own.socket || cpu.die == own.die) source.readable_from.push_back(cpu.id);
    }
  };
  std::ranges::for_each(plan.sources, confine);
  for (ProbeSpec& probe : plan.probes) std::ranges::for_each(probe.boxes, confine);
}

}  // namespace

bool is_enabled(const CollectorDefinition& definition, const Settings& settings) {
  const auto given = settings.collectors.find(definition.name);
  if (given != settings.collectors.end() && given->second.enabled) return *given->second.enabled;
  return settings.default_collectors && definition.on_by_default;
}

CollectorPlan plan_collector(const CollectorDefinition& definition, const Machine& machine,
                             const Settings& settings, bool may_probe) {
  const auto given = settings.collectors.find(definition.name);
  const CollectorSettings own =
      given == settings.collectors.end() ? CollectorSettings{} : given->second;
  CollectorPlan plan{.name = definition.name,
                     .help = definition.help,
                     .enabled = is_enabled(definition, settings),
                     .priority = definition.priority,
                     .refresh = kFreshEnough,
                     .warnings = definition.warnings};
  if (!plan.enabled) {
    const bool by_platform =
        !own.enabled && settings.default_collectors && !definition.why_off.empty();
    plan.problem = {Reason::kDisabled, by_platform ? definition.why_off : "it is not enabled",
                    fmt::format("turn it on with --collector.{}", definition.name)};
    return plan;
  }

  ResolverOptions options{.backend = own.backend.value_or(settings.backend),
                          .multiplex = own.multiplex,
                          .may_probe = may_probe,
                          .users_events = definition.has_users_events,
                          .constants = own.numbers,
                          .collector = definition.name};
  for (const auto& [name, option] : definition.options) {
    if (option.default_value) options.constants.try_emplace(name, *option.default_value);
  }
  CollectorPlanner{definition, machine, own, options}.fill(plan);
  for (auto& source : plan.sources) give_options(options.constants, source.kind);
  if (plan.series.empty()) plan.problem = first_cause(plan.omissions);
  choose_interval(definition, own, plan);
  list_dies(machine, plan);
  keep_reads_off_other_dies(machine, plan);
  return plan;
}

}  // namespace pmu
