#pragma once

#include <cstdint>
#include <vector>

#include "collectors/base/time.h"

namespace pmu {

/// The most counters, cpu-clock events included, that one CPU can book to cgroups for one
/// collector, and the deepest cgroup that can be told apart.
inline constexpr std::size_t kMostCgroupColumns = 48;
inline constexpr std::size_t kMostCgroupLevels = 16;

struct Value {
  std::uint64_t count = 0;  ///< Since the source was opened, modulo 2^64.
  double level = 0;         ///< In place of a count, for a counter that is a level.
  bool present = true;      ///< False if this one value was not measured.
};

/// What the tasks of one cgroup, without those below it, have done on some CPUs.
struct CgroupUsage {
  std::vector<std::uint64_t> lineage;  ///< The ids of its ancestors below the root, then its own.
  std::uint32_t first_counter = 0;     ///< Where its counts start among those of the SourceSpec.
  std::uint64_t nanoseconds = 0;
  std::vector<std::uint64_t> counts;
};

/// What a source can tell between readings, at almost no cost.
struct Notice {
  std::uint64_t cgroup_changes = 0;  ///< It differs once a cgroup has been made or removed.
  bool needs_reading = false;        ///< It is running out of room.
};

/// One read of a source. Both times run from its opening. Time in which nothing could be counted
/// adds to `enabled` and not to `running`.
struct Reading {
  Duration enabled{};
  Duration running{};
  std::vector<Value> values;  ///< One for each counter, in the order of the SourceSpec.
};

}  // namespace pmu
