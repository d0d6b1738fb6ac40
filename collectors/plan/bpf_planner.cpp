#include "collectors/plan/bpf_planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "collectors/model/reading.h"
#include "collectors/plan/cgroup_machine.h"
#include "collectors/plan/collector_planner.h"

namespace pmu {
namespace {

/// The CPUs of one PMU that share a series, by the PMU's name and the first of them.
using CpuSets = std::map<std::pair<std::string, CpuId>, std::vector<CpuId>>;

/// One CPU stands for each set, so the plan does not grow with the machine.
std::vector<Box> one_box_for_each_set(const Pmu& pmu, CpuSets& sets) {
  std::vector<Box> boxes;
  for (const Box& cpu : pmu.boxes) {
    auto first = std::ranges::find(boxes, cpu.labels, &Box::labels);
    if (first == boxes.end()) first = boxes.insert(first, cpu);
    sets[{pmu.name, first->cpu}].push_back(cpu.cpu);
  }
  return boxes;
}

std::size_t place_of(const CounterSpec& counter, const SourceSpec& group) {
  const auto is_it = [&](const CounterSpec& each) { return each.counts_as(counter); };
  return std::ranges::find_if(group.counters, is_it) - group.counters.begin();
}

/// The clock runs only while the group has its counters, so it tells how to scale a cgroup's counts
/// when they are multiplexed. The helper that would give the kernel's own times is not everywhere.
void prepare_for_bpf(SourceSpec& group) {
  const CounterSpec clock{.event = "cpu-clock", .cpu_clock = true};
  if (place_of(clock, group) == group.counters.size()) group.counters.push_back(clock);
  std::get<PerfSpec>(group.kind).shared = true;
}

/// Connects each CPU's groups to the counters of the one source.
class Wirer {
 public:
  explicit Wirer(CollectorPlan& lender) {
    for (SourceSpec& group : lender.sources) lent_.emplace(group.cpu, &group);
  }

  void add(CpuId cpu, std::span<const SourceSpec> wanted, std::size_t first_counter) {
    WatchedCpu& watched = wiring_.cpus.emplace_back(
        WatchedCpu{.cpu = cpu, .first_counter = static_cast<std::uint32_t>(first_counter)});
    for (const SourceSpec& own : wanted) {
      SourceSpec group = borrow(own, cpu);
      for (const CounterSpec& counter : own.counters) {
        watched.columns.emplace_back(watched.groups.size(), place_of(counter, group));
      }
      watched.groups.push_back(std::move(group));
    }
  }

  std::size_t descriptors() const { return descriptors_; }
  bool borrows_all() const { return borrows_all_; }
  CgroupWiring finish() && { return std::move(wiring_); }

 private:
  SourceSpec borrow(SourceSpec own, CpuId cpu) {
    for (auto [entry, end] = lent_.equal_range(cpu); entry != end; ++entry) {
      SourceSpec& group = *entry->second;
      const auto has = [&](const CounterSpec& counter) {
        return counter.cpu_clock || place_of(counter, group) < group.counters.size();
      };
      if (group.pmu != own.pmu || !std::ranges::all_of(own.counters, has)) continue;
      prepare_for_bpf(group);
      return group;
    }
    borrows_all_ = false;
    descriptors_ += own.counters.size();
    own.cpu = cpu;
    return own;
  }

  std::multimap<CpuId, SourceSpec*> lent_;
  CgroupWiring wiring_;
  std::size_t descriptors_ = 0;
  bool borrows_all_ = true;
};

std::optional<Family> family_that(bool MetricDefinition::* does,
                                  const CollectorDefinition& definition) {
  const auto metric = std::ranges::find(definition.metrics, true, does);
  if (metric == definition.metrics.end()) return std::nullopt;
  Family family{metric->name, metric->help, metric->type};
  for (const SeriesDefinition& series : metric->series) family.series.push_back(series.labels);
  return family;
}

/// Gives the plan's series to the table, with the groups' counters as those of `source`.
CgroupTablePlan take_series(CollectorPlan& plan, SourceSpec& source,
                            std::vector<std::size_t>& firsts) {
  CgroupTablePlan table{.layout = *plan.layout, .series = std::exchange(plan.series, {})};
  plan.layout = std::make_shared<Layout>();
  for (SourceSpec& group : plan.sources) {
    prepare_for_bpf(group);
    firsts.push_back(source.counters.size());
    table.clocks.insert(table.clocks.end(), group.counters.size(),
                        firsts.back() + place_of({.cpu_clock = true}, group));
    source.counters.insert(source.counters.end(), group.counters.begin(), group.counters.end());
  }
  for (SeriesPlan& series : table.series) {
    for (InputPlan& input : series.inputs) {
      for (Operand& operand : input.operands)
        operand.counter += firsts[std::exchange(operand.source, 0)];
    }
  }
  return table;
}

std::optional<Error> why_unfit(const CollectorPlan& plan) {
  if (plan.problem) return plan.problem;
  std::map<std::string, std::size_t> columns;
  for (const SourceSpec& group : plan.sources) {
    std::size_t& taken = columns[group.box()];
    taken += group.counters.size() + 1;
    if (taken <= kMostCgroupColumns) continue;
    return Error{Reason::kInvalid,
                 fmt::format("by cgroup, a set can have {} events, less one for each group of them",
                             kMostCgroupColumns),
                 "each is read at every switch between cgroups, so choose fewer"};
  }
  if (!plan.sources.empty() && plan.probes.empty()) return std::nullopt;
  return Error{Reason::kNotSupported, "none of its events can tell cgroups apart"};
}

}  // namespace

CollectorPlan plan_with_bpf(const CollectorDefinition& definition, const Machine& machine,
                            const Settings& settings, const CgroupChoice& choice,
                            CollectorPlan& lender) {
  CpuSets sets;
  const auto boxes_of = [&](const Pmu& pmu) { return one_box_for_each_set(pmu, sets); };
  CollectorPlan plan = plan_collector(
      measured_part(definition),
      machine_of_cgroups(machine, is_by_socket(definition, settings), boxes_of), settings);
  if (auto problem = why_unfit(plan)) {
    return {.name = plan.name,
            .help = plan.help,
            .enabled = true,
            .omissions = plan.omissions,
            .problem = std::move(problem)};
  }

  SourceSpec source{.pmu = plan.sources.front().pmu};
  std::vector<std::size_t> firsts;
  CgroupTablePlan& table = plan.cgroups.emplace(take_series(plan, source, firsts));
  table.choice = choice;
  table.names = family_that(&MetricDefinition::names_workloads, definition);
  table.states = family_that(&MetricDefinition::counts_workloads, definition);

  // The groups of one box follow one another.
  Wirer wirer{lender};
  for (auto first = plan.sources.begin(); first != plan.sources.end();) {
    const auto last = std::find_if(first, plan.sources.end(), [&](const SourceSpec& group) {
      return group.box() != first->box();
    });
    for (const CpuId cpu : sets.at({first->pmu, first->cpu})) {
      wirer.add(cpu, {first, last}, firsts[first - plan.sources.begin()]);
    }
    first = last;
  }
  table.descriptors = wirer.descriptors();
  const bool borrows_all = wirer.borrows_all();
  const auto wiring = std::make_shared<const CgroupWiring>(std::move(wirer).finish());
  for (UnitUse& use : plan.units) {
    use.boxes = wiring->cpus.size();
    if (borrows_all) use.counters = 0;
  }
  source.kind = BpfSpec{definition.name, wiring};
  plan.sources = {std::move(source)};
  return plan;
}

}  // namespace pmu
