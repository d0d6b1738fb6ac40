#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Opens the file of the spec's one counter.
Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const FileSpec& kind);

}  // namespace pmu
