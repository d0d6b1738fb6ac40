#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Follows one QAT device's telemetry. A level is a field of the latest sample, and a count is a
/// field's sum over all samples. While there are no fresh samples, no value is present and the
/// shortfall says why.
std::unique_ptr<Source> open_source(Host& host, const SourceSpec& spec, const QatSpec& kind);

}  // namespace pmu
