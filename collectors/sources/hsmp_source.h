#pragma once

#include <memory>

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Samples each state once a second, and counts the nanoseconds for which it is taken to have held.
std::unique_ptr<Source> open_source(Host& host, const SourceSpec& spec, const HsmpSpec& kind);

}  // namespace pmu
