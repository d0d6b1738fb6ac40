#include "collectors/plan/planner.h"

#include <algorithm>

#include "collectors/plan/collector_planner.h"
#include "collectors/plan/workload_planner.h"

namespace pmu {
namespace {

bool probe_writes_registers(const ProbeSpec& probe) {
  return std::ranges::any_of(probe.boxes, &SourceSpec::writes_registers);
}

/// A probe writes control registers, so it is skipped if the plan is otherwise read-only.
void drop_lone_writing_probes(const std::vector<CollectorDefinition>& definitions,
                              const Machine& machine, const Settings& settings, Plan& plan) {
  if (std::ranges::any_of(plan.collectors, &CollectorPlan::writes_registers)) return;
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    if (std::ranges::any_of(plan.collectors[i].probes, probe_writes_registers)) {
      plan.collectors[i] = plan_collector(definitions[i], machine, settings, false);
    }
  }
}

/// A machine of one socket has no links to count, which can leave room for a collector.
void turn_on_what_fits(const std::vector<CollectorDefinition>& definitions, const Machine& machine,
                       const Settings& settings, Plan& plan) {
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    if (!definitions[i].on_if_it_fits || plan.collectors[i].enabled) continue;
    CollectorDefinition as_a_default = definitions[i];
    as_a_default.on_by_default = true;
    CollectorPlan trial = plan_collector(as_a_default, machine, settings);
    Usage usage;
    for (const CollectorPlan& collector : plan.collectors) usage.add(collector);
    usage.add(trial);
    const auto fits = [&](const UnitUse& use) {
      return usage.counters[use.family] <= use.available;
    };
    if (!trial.problem && std::ranges::all_of(trial.units, fits))
      plan.collectors[i] = std::move(trial);
  }
}

void budget_descriptors(std::size_t limit, Plan& plan) {
  std::size_t needed = kReservedDescriptors;
  std::vector<CollectorPlan*> by_priority;
  for (auto& collector : plan.collectors) {
    needed += descriptors_of(collector);
    by_priority.push_back(&collector);
  }
  if (needed <= limit) return;

  const Error error = too_few_descriptors(needed, limit);
  plan.warnings.push_back(describe(error));
  std::ranges::stable_sort(by_priority, std::greater{}, &CollectorPlan::priority);
  std::size_t taken = kReservedDescriptors;
  for (CollectorPlan* collector : by_priority) {
    const std::size_t own = descriptors_of(*collector);
    if (own == 0 || taken + own <= limit) {
      taken += own;
    } else {
      *collector = {
          .name = collector->name, .help = collector->help, .enabled = true, .problem = error};
    }
  }
}

/// Finds the units that the default collectors alone overfill, as AMD's data fabric can be. Each
/// group there runs for its share of the time, and nothing is amiss while it waits.
void mark_multiplexed_defaults(const std::vector<CollectorDefinition>& definitions,
                               const Machine& machine, const Settings& settings, Plan& plan) {
  std::vector<CollectorPlan*> defaults;
  std::map<std::string, UnitUse> demands;
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    const auto own = settings.collectors.find(definitions[i].name);
    const bool asks_for_more = own != settings.collectors.end() && own->second.multiplex;
    if (!definitions[i].on_by_default || definitions[i].has_users_events || asks_for_more) continue;
    defaults.push_back(&plan.collectors[i]);
    for (const UnitUse& use : plan.collectors[i].units) {
      UnitUse& demand = demands[use.family];
      demand.counters += use.counters;
      demand.available = use.available;
      demand.groups += use.groups;
    }
  }
  for (const Pmu& pmu : machine.pmus) {
    const UnitUse& demand = demands[pmu.family];
    if (demand.available == 0 || demand.counters <= demand.available) continue;
    for (CollectorPlan* collector : defaults) {
      for (SourceSpec& source : collector->sources) {
        if (source.pmu != pmu.name) continue;
        source.multiplexed = true;
        collector->coverage = std::min(collector->coverage, 1 / static_cast<double>(demand.groups));
      }
    }
  }
}

}  // namespace

Plan make_plan(const std::vector<CollectorDefinition>& definitions, const Machine& machine,
               const Settings& settings, std::size_t descriptor_limit, const Workloads& workloads,
               const Usage& beside) {
  Plan plan;
  for (const auto& definition : definitions) {
    const bool comes_later = definition.workloads != WorkloadKind::kNone;
    plan.collectors.push_back(comes_later ? CollectorPlan{}
                                          : plan_collector(definition, machine, settings));
  }
  turn_on_what_fits(definitions, machine, settings, plan);
  drop_lone_writing_probes(definitions, machine, settings, plan);
  budget_descriptors(descriptor_limit, plan);
  mark_multiplexed_defaults(definitions, machine, settings, plan);

  Usage usage = beside;
  for (const CollectorPlan& collector : plan.collectors) usage.add(collector);
  plan.before_workloads = usage;

  // Workloads get what is left, so that one more pod never costs a whole collector.
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    if (definitions[i].workloads == WorkloadKind::kNone) continue;
    const auto lender = std::ranges::find(definitions, definitions[i].shares_counters_with,
                                          &CollectorDefinition::name);
    plan.collectors[i] = plan_workloads(
        definitions[i], machine, settings, workloads, usage, descriptor_limit,
        lender == definitions.end() ? nullptr : &plan.collectors[lender - definitions.begin()]);
    usage.add(plan.collectors[i]);
  }
  for (CollectorPlan& collector : plan.collectors) {
    if (!collector.combines_estimates || collector.coverage < 1) continue;
    collector.warnings.emplace_back(
        "a formula has more events than a unit can count at once, so it combines estimates");
  }
  return plan;
}

}  // namespace pmu
