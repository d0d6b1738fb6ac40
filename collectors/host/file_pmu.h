#pragma once

#include <string>

#include "collectors/model/machine.h"

namespace pmu {

/// Adds a PMU whose aliases are files, with one box. The driver reads them by interrupting
/// `reader`, so if that CPU is isolated the box is only noted.
void add_file_pmu(Machine& machine, const std::string& family, const std::string& address,
                  Labels labels, PmuFormat format, const Cpu* reader);

}  // namespace pmu
