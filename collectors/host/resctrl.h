#pragma once

#include <string>
#include <vector>

#include "collectors/host/host.h"
#include "collectors/model/machine.h"
#include "collectors/model/workloads.h"

// The layout is that of Documentation/arch/x86/resctrl.rst in Linux.
namespace pmu {

/// The root, the control groups and then the monitoring groups, each kind oldest first.
WorkloadList find_resctrl_groups(Host& host);

/// The PMU "resctrl", with a box for each group on each last-level cache. A box's address is the
/// folder of its files. A cache that is read through an excluded CPU is left out, and the machine
/// notes that.
Pmu describe_resctrl(Host& host, Machine& machine, const std::vector<Workload>& groups);

/// Given a box's address, those of the monitoring groups that its figures include.
std::vector<std::string> resctrl_members(Host& host, const std::string& address);

}  // namespace pmu
