#pragma once

#include <vector>

#include "collectors/model/source_spec.h"
#include "tests/rig/fake_machine.h"

/// How the kernel gives out a box's counters. It shares no code with the planner that it checks.
namespace pmu::test {

using Groups = std::vector<const PerfGroupSpec*>;

/// The general counters that the groups, and the watchdog if it is on, would take.
int counters_needed(const FakePmu& pmu, const Groups& groups, bool watchdog);

bool run_together(const FakePmu& pmu, const Groups& groups, bool watchdog);

/// The share of the time for which each group runs. Each takes its turn at the head of the list,
/// and is followed by others until one does not fit.
std::vector<double> shares_of_time(const FakePmu& pmu, const Groups& groups, bool watchdog);

}  // namespace pmu::test
