#include "collectors/survey/workload_watch.h"

#include <algorithm>

#include "collectors/host/cgroup_names.h"
#include "collectors/host/resctrl.h"
#include "collectors/plan/collector_planner.h"

namespace pmu {
namespace {

constexpr double kDefaultCapWithBpf = 512;
constexpr double kDefaultCapWithPerf = 64;

/// A collector's own options, or else their defaults.
class Options {
 public:
  Options(const CollectorDefinition& definition, const Settings& settings)
      : definition_(definition) {
    const auto given = settings.collectors.find(definition.name);
    if (given != settings.collectors.end()) given_ = given->second;
  }

  double number(const std::string& name, double fallback = 0) const {
    return given_.numbers.contains(name)
               ? given_.numbers.at(name)
               : definition_.options.at(name).default_value.value_or(fallback);
  }

  std::size_t cap(const std::string& name, double fallback = 0) const {
    return static_cast<std::size_t>(std::min<double>(number(name, fallback), kMostCgroupsSearched));
  }

  std::vector<std::string> list(const std::string& name) const {
    return given_.lists.contains(name) ? given_.lists.at(name)
                                       : definition_.options.at(name).default_list;
  }

 private:
  const CollectorDefinition& definition_;
  CollectorSettings given_;
};

}  // namespace

Result<void> WorkloadWatch::test_bpf(const WorkloadList& matches) {
  if (std::ranges::count(matches.counted, "/", &Workload::name) > 0) {
    return Error{Reason::kNotSupported,
                 "a pattern matches the root cgroup, to which BPF books nothing",
                 "match the cgroups below it, as with `/*`"};
  }
  if (!bpf_test_) {
    const auto loaded = host_.measure("BPF loads", [&]() -> Result<std::vector<double>> {
      const auto accounts = host_.open_cgroup_accounts({});
      if (!accounts) return accounts.error();
      return std::vector{1.0};
    });
    bpf_test_ = loaded ? Result<void>{} : loaded.error();
  }
  return *bpf_test_;
}

void WorkloadWatch::choose_method(const CollectorDefinition& cgroup, const Settings& settings,
                                  Workloads& workloads) {
  const Options options{cgroup, settings};
  CgroupChoice choice{.patterns = {options.list("patterns"), options.list("exclude")},
                      .cap = options.cap("max_cgroups", kDefaultCapWithBpf),
                      .keep_for = from_seconds(options.number("keep_for")),
                      .container_links = options.list("container_links").front()};
  const std::string method = options.list("method").front();
  if (method != "perf") {
    workloads.cgroups = find_cgroups(host_, choice.patterns);
    const auto works = test_bpf(workloads.cgroups);
    if (works || method == "bpf") {
      if (!works && !workloads.cgroups.problem) workloads.cgroups.problem = works.error();
      workloads.for_bpf = std::move(choice);
      return;
    }
    if (works.error().reason != Reason::kNotRecorded) workloads.why_not_bpf = works.error();
  }
  choice.cap = options.cap("max_cgroups", kDefaultCapWithPerf);
  cgroups_by_perf_ = std::move(choice);
}

Workloads WorkloadWatch::find(const std::vector<CollectorDefinition>& definitions, Machine& machine,
                              const Settings& settings) {
  const auto is_on = [&](WorkloadKind kind) {
    return std::ranges::any_of(definitions, [&](const CollectorDefinition& each) {
      return each.workloads == kind && is_enabled(each, settings);
    });
  };
  // The options of `cgroup` hold for every collector that counts by cgroup.
  const auto named = [&](const char* name) -> const CollectorDefinition& {
    return *std::ranges::find(definitions, name, &CollectorDefinition::name);
  };
  Workloads workloads;
  cgroups_by_perf_.reset();
  resctrl_cap_.reset();
  if (is_on(WorkloadKind::kCgroup)) choose_method(named("cgroup"), settings, workloads);
  if (is_on(WorkloadKind::kResctrlGroup)) {
    resctrl_cap_ = Options{named("resctrl"), settings}.cap("max_groups");
  }

  cgroups_ = count_cgroups();
  if (cgroups_by_perf_) workloads.cgroups = cgroups_;
  workloads.resctrl_groups = resctrl_groups_ = count_resctrl_groups();
  if (resctrl_cap_ && !resctrl_groups_.problem) {
    workloads.resctrl = describe_resctrl(host_, machine, resctrl_groups_.counted);
  }
  return workloads;
}

std::uint64_t WorkloadWatch::changes() {
  if (count_cgroups() != cgroups_ || count_resctrl_groups() != resctrl_groups_) ++changes_;
  return changes_;
}

WorkloadList WorkloadWatch::count_cgroups() const {
  if (!cgroups_by_perf_) return {};
  WorkloadList list = find_cgroups(host_, cgroups_by_perf_->patterns);
  list.keep_at_most(cgroups_by_perf_->cap);
  ContainerLinks links{host_, cgroups_by_perf_->container_links};
  for (Workload& cgroup : list.counted) {
    CgroupName name{cgroup};
    name.look_up(host_, links);
    cgroup.names = name.labels();
  }
  return list;
}

WorkloadList WorkloadWatch::count_resctrl_groups() const {
  if (!resctrl_cap_) return {};
  WorkloadList list = find_resctrl_groups(host_);
  list.keep_at_most(*resctrl_cap_);
  return list;
}

}  // namespace pmu
