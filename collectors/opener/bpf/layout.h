// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#pragma once

#include <linux/types.h>

// What the BPF program and its loader both know of the maps. It is C, for the program's sake.

// NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming)
enum { MOST_COLUMNS = 48, MOST_LEVELS = 16 };

/// One CPU alone writes each account, so no update needs a lock. The account is the nanoseconds on
/// the CPU, and then a count for each column.
struct account_key {
  __u64 cgroup;
  __u64 cpu;
};

/// The ids of a cgroup's ancestors and itself, from the level below the root. The rest are 0.
struct lineage {
  __u64 ids[MOST_LEVELS];
};

/// Each but the last only rises.
struct program_status {
  __u64 cgroup_changes;  ///< Cgroups that were made or removed.
  __u64 accounts;        ///< Entries that were added.
  __u64 lineages;
  __u64 refused;   ///< Intervals that found a map full.
  __u64 moved_at;  ///< When a task last changed its cgroup.
};
// NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming)
