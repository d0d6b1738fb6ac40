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
  /// Whether workloads of this kind need a new plan when they change. With BPF, cgroups do not.
  bool is_watched(WorkloadKind kind) const {
    return kind == WorkloadKind::kResctrlGroup ||
           (kind == WorkloadKind::kCgroup && cgroups_by_perf_);
  }
  /// Has the next find() try BPF again.
  void forget_bpf_test() { bpf_test_.reset(); }

 private:
  void choose_method(const CollectorDefinition& cgroup, const Settings& settings,
                     Workloads& workloads);
  Result<void> test_bpf(const WorkloadList& matches);
  WorkloadList count_cgroups() const;
  WorkloadList count_resctrl_groups() const;

  Host& host_;
  std::optional<CgroupChoice> cgroups_by_perf_;
  std::optional<Result<void>> bpf_test_;
  std::optional<std::size_t> resctrl_cap_;  // Nothing while the collector is off.
  WorkloadList cgroups_;
  WorkloadList resctrl_groups_;
  std::uint64_t changes_ = 0;
};

}  // namespace pmu
