#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "collectors/host/host.h"
#include "collectors/model/workloads.h"

namespace pmu {

/// Whoever may make cgroups must not be able to make the search endless, or a label huge.
inline constexpr std::size_t kMostCgroupsSearched = 50'000;
inline constexpr std::size_t kLongestCgroupName = 1024;

/// The outermost matches in cgroup v2, by pattern and then oldest first. So a newcomer never takes
/// the place of its own kind, and a restart of the exporter finds the same order.
WorkloadList find_cgroups(Host& host, const CgroupPatterns& patterns);

/// The folder of some cgroup other than the root; empty if there is none.
std::string find_some_cgroup(Host& host);

}  // namespace pmu
