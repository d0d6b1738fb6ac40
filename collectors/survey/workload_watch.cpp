#include "collectors/survey/workload_watch.h"

#include <algorithm>

#include "collectors/host/resctrl.h"
#include "collectors/plan/collector_planner.h"

namespace pmu {
namespace {

/// A collector's own options, or else their defaults.
class Options {
 public:
  Options(const CollectorDefinition& definition, const Settings& settings)
      : definition_(definition) {
    const auto given = settings.collectors.find(definition.name);
    if (given != settings.collectors.end()) given_ = given->second;
  }

  std::size_t cap(const std::string& name) const {
    const double number = given_.numbers.contains(name)
                              ? given_.numbers.at(name)
                              : definition_.options.at(name).default_value.value_or(0);
    return static_cast<std::size_t>(std::min<double>(number, kMostCgroupsSearched));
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

Workloads WorkloadWatch::find(const std::vector<CollectorDefinition>& definitions, Machine& machine,
                              const Settings& settings) {
  cgroup_cap_ = resctrl_cap_ = std::nullopt;
  for (const CollectorDefinition& definition : definitions) {
    if (definition.workloads == WorkloadKind::kNone || !is_enabled(definition, settings)) continue;
    const Options options{definition, settings};
    if (definition.workloads == WorkloadKind::kCgroup) {
      patterns_ = {options.list("patterns"), options.list("exclude")};
      cgroup_cap_ = options.cap("max_cgroups");
    } else {
      resctrl_cap_ = options.cap("max_groups");
    }
  }

  cgroups_ = count_cgroups();
  resctrl_groups_ = count_resctrl_groups();
  Workloads workloads{cgroups_, resctrl_groups_};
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
  if (!cgroup_cap_) return {};
  WorkloadList list = find_cgroups(host_, patterns_);
  list.keep_at_most(*cgroup_cap_);
  return list;
}

WorkloadList WorkloadWatch::count_resctrl_groups() const {
  if (!resctrl_cap_) return {};
  WorkloadList list = find_resctrl_groups(host_);
  list.keep_at_most(*resctrl_cap_);
  return list;
}

}  // namespace pmu
