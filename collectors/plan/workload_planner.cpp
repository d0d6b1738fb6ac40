#include "collectors/plan/workload_planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "collectors/plan/bpf_planner.h"
#include "collectors/plan/cgroup_machine.h"
#include "collectors/plan/collector_planner.h"
#include "collectors/plan/planner.h"

namespace pmu {
namespace {

constexpr std::string_view kCrowding =
    "too few core counters: its events are multiplexed with those of other collectors, whose "
    "counts then come out too low on a CPU that is partly idle";

/// With perf's cgroup events, each cgroup has a box of its own on each CPU.
std::vector<Box> boxes_of_cgroups(std::span<const Workload> cgroups, const Pmu& pmu) {
  std::vector<Box> boxes;
  for (const Workload& cgroup : cgroups) {
    for (const Box& cpu : pmu.boxes) {
      Box& box = boxes.emplace_back(cpu);
      box.labels["cgroup"] = cgroup.name;
      box.kind = CgroupSpec{std::get<PerfSpec>(pmu.kind), cgroup.folder, cgroup.id};
    }
  }
  return boxes;
}

std::string fall_back_warning(const Error& why) {
  return fmt::format(
      "it uses perf's cgroup events, which miss what a cgroup does in its first 10 s, take "
      "counters of "
      "their own and five descriptors for each cgroup on each CPU, and about double the cost of a "
      "switch between cgroups. BPF would not: {}",
      describe(why));
}

void add_workload_counts(const CollectorDefinition& definition, const WorkloadList& list,
                         CollectorPlan& plan) {
  const std::map<std::string, std::size_t> numbers{
      {"counted", list.counted.size()}, {"skipped", list.skipped}, {"nested", list.nested}};
  Layout layout = *plan.layout;
  for (const MetricDefinition& metric : definition.metrics) {
    if (!metric.counts_workloads && (!metric.names_workloads || list.counted.empty())) continue;
    Family& family = layout.emplace_back(Family{metric.name, metric.help, metric.type});
    for (const Workload& cgroup : metric.names_workloads ? list.counted : std::vector<Workload>{}) {
      family.series.emplace_back(cgroup.names)["cgroup"] = cgroup.name;
      plan.series.push_back({.program = std::make_shared<const Program>(Formula::of(1))});
    }
    for (const SeriesDefinition& series : metric.series) {
      family.series.push_back(series.labels);
      const auto number = Formula::of(static_cast<double>(numbers.at(series.role)));
      plan.series.push_back({.program = std::make_shared<const Program>(number)});
    }
  }
  plan.layout = std::make_shared<Layout>(std::move(layout));
}

/// A node between jobs is not at fault, so the collector stays up.
void report_no_match(CollectorPlan& plan) {
  plan.problem.reset();
  plan.omissions = {{.metric = "every cgroup's series", .error = no_cgroup_matches()}};
}

std::string cap_of(const WorkloadList& list) {
  return fmt::format("the cap is {}", list.counted.size());
}

/// It becomes the collector's status, before any other omission.
void report_skipped(const WorkloadList& list, std::string_view noun, Error why,
                    CollectorPlan& plan) {
  if (list.skipped == 0) return;
  why.message = fmt::format("{} of {} {} are skipped: {}", list.skipped,
                            list.skipped + list.counted.size(), noun, why.message);
  if (list.counted.empty()) plan.problem = why;
  plan.omissions.insert(plan.omissions.begin(),
                        {.metric = fmt::format("some {}", noun), .error = std::move(why)});
}

/// Only the cgroup that runs holds counters, so a CPU gives what one cgroup takes.
/// Says whether that leaves too few for the other collectors.
bool crowds_out_others(const Usage& others, CollectorPlan& one) {
  bool crowds = false;
  for (UnitUse& use : one.units) {
    if (!others.counters.contains(use.family)) continue;
    const int taken = others.counters.at(use.family);
    use.counters = 0;  // The fixed counters are in use, so each event takes a general one.
    for (const SourceSpec& group : one.sources) {
      if (group.cpu != one.sources.front().cpu) break;
      use.counters +=
          static_cast<int>(std::ranges::count(group.counters, false, &CounterSpec::cpu_clock));
    }
    crowds |= taken > 0 && use.available > 0 && taken + use.counters > use.available;
  }
  return crowds;
}

class WorkloadPlanner {
 public:
  WorkloadPlanner(const CollectorDefinition& definition, const Machine& machine,
                  const Settings& settings)
      : definition_(definition),
        measured_(measured_part(definition)),
        machine_(machine),
        settings_(settings) {}

  CollectorPlan for_cgroups(WorkloadList list, const Usage& others, std::size_t limit) const {
    // What the machine lacks matters more than whether any cgroup matches.
    const std::vector<Workload> any{{"/", "/"}};
    CollectorPlan one = plan_for(any);
    if (one.problem) return one;
    if (list.problem) return without_series(*list.problem);
    const bool crowds = crowds_out_others(others, one);
    const auto own = settings_.collectors.find(definition_.name);
    if (crowds && (own == settings_.collectors.end() || !own->second.multiplex)) {
      return without_series({Reason::kDisabled, std::string{kCrowding},
                             fmt::format("use BPF, turn off `core` and `topdown`, or accept that "
                                         "with `collectors.{}.multiplex: true`",
                                         definition_.name)});
    }

    const std::size_t taken = kReservedDescriptors + others.descriptors;
    const std::size_t needed = taken + list.counted.size() * descriptors_of(one);
    Error why{Reason::kDisabled, cap_of(list),
              "raise `collectors.cgroup.max_cgroups`, or narrow the patterns"};
    if (needed > limit) {
      list.keep_at_most((limit - std::min(taken, limit)) / descriptors_of(one));
      why = too_few_descriptors(needed, limit);
    }

    CollectorPlan plan = plan_for(list.counted);
    if (list.counted.empty()) report_no_match(plan);
    report_skipped(list, "cgroups", why, plan);
    if (plan.problem) return without_series(*plan.problem);
    add_workload_counts(definition_, list, plan);
    plan.units = one.units;
    if (crowds) plan.warnings.emplace_back(kCrowding);
    if (list.nested > 0) {
      plan.warnings.emplace_back(
          "a match inside another match gets no series, because the outer one includes it");
    }
    if (list.cut_short) {
      plan.warnings.emplace_back(
          "there are too many cgroups to search them all; use patterns without `**`");
    }
    return plan;
  }

  CollectorPlan with_bpf(const Workloads& workloads, const Usage& others, std::size_t limit,
                         CollectorPlan* lender) const {
    // The lender is changed only for a plan that is kept.
    CollectorPlan lent = lender != nullptr ? *lender : CollectorPlan{};
    CollectorPlan plan = plan_with_bpf(definition_, machine_, settings_, *workloads.for_bpf, lent);
    if (plan.problem) return plan;
    if (workloads.cgroups.problem) return without_series(*workloads.cgroups.problem);
    const std::size_t clocks =
        lender != nullptr ? descriptors_of(lent) - descriptors_of(*lender) : 0;
    const std::size_t needed =
        kReservedDescriptors + others.descriptors + clocks + descriptors_of(plan);
    if (needed > limit) return without_series(too_few_descriptors(needed, limit));
    if (lender != nullptr) *lender = std::move(lent);
    return plan;
  }

  CollectorPlan for_resctrl(const WorkloadList& list, const Pmu& resctrl) const {
    if (list.problem) return without_series(*list.problem);
    Machine machine = machine_;
    machine.pmus = {resctrl};
    CollectorPlan plan = plan_on(machine);
    report_skipped(list, "resctrl groups",
                   {Reason::kDisabled, cap_of(list), "raise `collectors.resctrl.max_groups`"},
                   plan);
    if (!plan.problem) add_workload_counts(definition_, list, plan);
    return plan;
  }

 private:
  CollectorPlan plan_for(std::span<const Workload> cgroups) const {
    return plan_on(machine_of_cgroups(machine_, is_by_socket(definition_, settings_),
                                      std::bind_front(boxes_of_cgroups, cgroups)));
  }

  CollectorPlan plan_on(const Machine& machine) const {
    return plan_collector(measured_, machine, settings_);
  }

  CollectorPlan without_series(const Error& why) const {
    return {.name = definition_.name, .help = definition_.help, .enabled = true, .problem = why};
  }

  const CollectorDefinition& definition_;
  CollectorDefinition measured_;  // Without the counts of workloads.
  const Machine& machine_;
  const Settings& settings_;
};

}  // namespace

CollectorPlan plan_workloads(const CollectorDefinition& definition, const Machine& machine,
                             const Settings& settings, const Workloads& workloads,
                             const Usage& others, std::size_t descriptor_limit,
                             CollectorPlan* lender) {
  if (!is_enabled(definition, settings)) return plan_collector(definition, machine, settings);
  const WorkloadPlanner planner{definition, machine, settings};
  if (definition.workloads == WorkloadKind::kResctrlGroup) {
    return planner.for_resctrl(workloads.resctrl_groups, workloads.resctrl);
  }
  if (workloads.for_bpf) return planner.with_bpf(workloads, others, descriptor_limit, lender);
  CollectorPlan plan = planner.for_cgroups(workloads.cgroups, others, descriptor_limit);
  if (workloads.why_not_bpf) plan.warnings.push_back(fall_back_warning(*workloads.why_not_bpf));
  return plan;
}

}  // namespace pmu
