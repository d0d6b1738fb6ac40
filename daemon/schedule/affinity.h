#pragma once

#include "collectors/host/linux_host.h"

namespace pmu {

/// Keeps this thread, and those that it starts later, off the isolated and nohz_full CPUs. A thread
/// that may run on no other CPU stays where it is.
void keep_off_isolated_cpus(const MountPoints& mounts);

}  // namespace pmu
