#pragma once

#include <functional>
#include <set>
#include <span>

#include "collectors/base/cpu_list.h"

namespace pmu {

/// Keeps the calling thread, and those that it starts, off these CPUs, unless it has no others.
void keep_off_cpus(const std::set<int>& cpus);

/// Host::run_on() on the running kernel. The main thread's affinity is what the process is allowed,
/// so no thread goes beyond it, and the main thread itself stays where it is.
void run_on_cpus(std::span<const CpuId> cpus, const std::function<void()>& work);

/// Host::run_only_on() on the running kernel. Unlike run_on_cpus(), it moves the main thread too,
/// and does not stop moving after a slow move.
bool run_only_on_cpus(std::span<const CpuId> cpus, const std::function<void()>& work);

}  // namespace pmu
