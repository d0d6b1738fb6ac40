#pragma once

#include "collectors/host/host.h"
#include "collectors/model/machine.h"

namespace pmu {

inline constexpr const char* kPowercapFolder = "/sys/class/powercap";

/// Adds a PMU of the family `powercap` for each package. Its aliases are energy-D in joules,
/// limit-D in watts and enabled-D, where the domain D is spelt as by perf: pkg, ram, cores or psys.
/// Also finds the machine's lead socket.
void discover_powercap(Host& host, Machine& machine);

}  // namespace pmu
