#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// A cgroup's events on one CPU, with two cpu-clock events: one in their group, and one beside it
/// that never waits for a counter. A cgroup that has been removed is no error: it has no values.
Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const CgroupSpec& kind);

}  // namespace pmu
