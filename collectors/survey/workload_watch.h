#pragma once

#include <optional>
#include <vector>

#include "collectors/host/cgroups.h"
#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/settings.h"

namespace pmu {

/// Finds the workloads that the enabled collectors ask for, and later tells whether they changed.
class WorkloadWatch {
 public:
  explicit WorkloadWatch(Host& host) : host_(host) {}

  Workloads find(const std::vector<CollectorDefinition>& definitions, Machine& machine,
                 const Settings& settings);

  /// Looks again. The number rises while the workloads are not those that find() last gave.
  std::uint64_t changes();

 private:
  WorkloadList count_cgroups() const;
  WorkloadList count_resctrl_groups() const;

  Host& host_;
  CgroupPatterns patterns_;
  std::optional<std::size_t> cgroup_cap_;   // Nothing while the collector is off.
  std::optional<std::size_t> resctrl_cap_;  // Likewise.
  WorkloadList cgroups_;
  WorkloadList resctrl_groups_;
  std::uint64_t changes_ = 0;
};

}  // namespace pmu
