#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Every CPU's groups, and the accounts to which their counts are booked. A reading has the groups'
/// mean times, and says which counters exist. The counts are in take_usage().
Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const BpfSpec& kind);

}  // namespace pmu
