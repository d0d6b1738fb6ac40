#pragma once

#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/platform.h"
#include "collectors/model/settings.h"
#include "collectors/sets/contents.h"
#include "collectors/sets/event_lookup.h"

namespace pmu {

/// A collector for each of the settings' sets. A file that cannot be read or parsed is an error.
/// A name that cannot be resolved costs only the series that need it. Nothing of the catalogs
/// outlives the call, but for the events in use.
Result<std::vector<CollectorDefinition>> define_sets(
    const Settings& settings, const Machine& machine, const Platform& platform,
    const std::vector<CollectorDefinition>& builtin = {});

/// What one set measures. Its group may be a file, the name of a group that LIKWID has installed,
/// or LIKWID's "EVENT:COUNTER,...".
Result<SetContents> contents_of(const SetSettings& set, const EventLookup& lookup,
                                const Platform& platform);

/// The same, with the installed catalog added to `catalog` if the set has a name that needs it.
Result<SetContents> resolve_set(const SetSettings& set, const Settings& settings,
                                const Machine& machine, const Platform& platform, Catalog& catalog);

}  // namespace pmu
