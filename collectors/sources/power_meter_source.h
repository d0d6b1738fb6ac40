#pragma once

#include <memory>

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Counts microjoules, taking each sample of the power to have held since the one before.
Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const PowerMeterSpec& kind);

}  // namespace pmu
