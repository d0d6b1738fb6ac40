#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// One file of a resctrl group, less the same file of each monitoring group inside it, so that a
/// sum over groups counts nothing twice. It holds no descriptor.
Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const ResctrlSpec& kind);

}  // namespace pmu
