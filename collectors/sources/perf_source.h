#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Opens a group of perf events. If the machine lacks some of them, the others still count.
/// With a cgroup's folder, they count only while its tasks run.
Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const PerfSpec& kind, const std::string& cgroup = "");

/// Says which setting or privilege made the kernel refuse an event, and what to change.
Error explain_denial(Host& host, Error error);

}  // namespace pmu
