#pragma once

#include <string>
#include <vector>

#include "collectors/model/definition.h"
#include "daemon/config/config.h"

namespace pmu {

/// Reads the YAML configuration. `builtins` say which collectors and options there are.
Result<Config> read_config_file(const std::string& path,
                                const std::vector<CollectorDefinition>& builtins,
                                Config defaults = {});

/// The built-in collectors, then the user's sets.
std::vector<std::string> collector_names(const std::vector<CollectorDefinition>& builtins,
                                         const Settings& settings);

}  // namespace pmu
