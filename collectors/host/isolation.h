#pragma once

#include <set>
#include <string>
#include <string_view>

#include "collectors/host/host.h"

namespace pmu {

inline constexpr const char* kCommandLine = "/proc/cmdline";

/// The CPUs that are set aside in any way: by `isolcpus=`, by `nohz_full=`, or as an isolated
/// partition of cpusets.
std::set<int> isolated_cpus(Host& host);

/// Those of isolated partitions alone. Unlike the others, they can change at any time.
std::set<int> cpus_of_isolated_cpusets(Host& host);

/// The `isolcpus=` words of a kernel's command line. The rest of it may hold names and secrets.
std::string isolation_words(std::string_view command_line);

/// The CPUs that a command line keeps managed interrupts away from, which sysfs does not show.
std::set<int> parse_managed_irq_cpus(std::string_view command_line, int last_cpu);

}  // namespace pmu
