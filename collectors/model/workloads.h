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
  std::uint64_t id = 0;     ///< See Subfolder.
  std::size_t pattern = 0;  ///< The position of the first pattern that a cgroup matches.
  Labels names;             ///< What users call a cgroup: its kind, pod, job and so on.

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

/// Each is a path of shell patterns, in which `**` is any number of levels.
struct CgroupPatterns {
  /// A cgroup that fits one with a leading `!` is no match itself, though those below it can be.
  std::vector<std::string> wanted;
  std::vector<std::string> excluded;  ///< With all that is below them.

  bool operator==(const CgroupPatterns&) const = default;
};

/// Which cgroups get series, in the cgroup collector and in sets.
struct CgroupChoice {
  CgroupPatterns patterns;
  std::size_t cap = 0;
  Duration keep_for{};
  std::string container_links;

  bool operator==(const CgroupChoice&) const = default;
};

inline Error no_cgroup_matches() {
  return {Reason::kNotPresent, "no cgroup matches the patterns",
          "if some should, give whole paths, as in `collectors.cgroup.patterns: "
          "[/system.slice/*.service]`; `systemd-cgls` shows them"};
}

struct Workloads {
  WorkloadList cgroups;  ///< With BPF, the collectors find them by themselves.
  WorkloadList resctrl_groups;
  Pmu resctrl;                          ///< With a box for each counted group on each cache.
  std::optional<CgroupChoice> for_bpf;  ///< Nothing if perf's cgroup events are to count them.
  std::optional<Error> why_not_bpf;     ///< If they are to only because BPF cannot be had.
};

}  // namespace pmu
