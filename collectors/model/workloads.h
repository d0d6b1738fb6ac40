#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/error.h"
#include "collectors/model/pmu.h"

namespace pmu {

/// A cgroup or a resctrl group.
struct Workload {
  std::string name;  ///< Its label: the path below the mount point, from "/".
  std::string folder;
  std::uint64_t id = 0;  ///< See Subfolder.

  bool operator==(const Workload&) const = default;
};

/// The workloads of one kind that were asked for, at one moment.
struct WorkloadList {
  std::vector<Workload> counted;  ///< Those with the best claim come first.
  std::size_t skipped = 0;        ///< Over the cap.
  std::size_t nested = 0;         ///< Inside another match, whose figures include them.
  bool cut_short = false;         ///< There were too many folders to look at them all.
  std::optional<Error> problem;   ///< Why there are none.

  /// Skips all but the first `cap`.
  void keep_at_most(std::size_t cap) {
    if (counted.size() <= cap) return;
    skipped += counted.size() - cap;
    counted.resize(cap);
  }

  bool operator==(const WorkloadList&) const = default;
};

struct Workloads {
  WorkloadList cgroups;
  WorkloadList resctrl_groups;
  Pmu resctrl;  ///< With a box for each counted group on each cache.
};

}  // namespace pmu
