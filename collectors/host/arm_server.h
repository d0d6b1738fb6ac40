#pragma once

#include "collectors/host/host.h"
#include "collectors/model/machine.h"

namespace pmu {

/// Adds what Arm's /proc/cpuinfo does not tell: the chip's PMUs, and whether this is a guest.
void identify_arm_server(Host& host, Processor& processor);

/// The general counters that the kernel gives a group on the first core PMU, found by trying.
Result<int> count_core_counters(Host& host, const Pmu& core);

}  // namespace pmu
