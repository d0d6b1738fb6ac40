#include "daemon/config/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "collectors/base/text.h"
#include "collectors/formats/builtin_files.h"
#include "daemon/config/config_file.h"

namespace pmu {
namespace {

template <typename T>
void override_with(const T& flag, T& value) {
  if (!flag.empty()) value = flag;
}

Result<void> switch_collectors(const ConfigFlags& flags,
                               const std::vector<CollectorDefinition>& builtins,
                               Settings& settings) {
  const auto known = collector_names(builtins, settings);
  for (const auto& [name, enabled] : flags.collectors) {
    if (std::ranges::count(known, name) == 0) {
      const std::string hint = suggestion(name, known);
      return invalid(fmt::format("--{}collector.{}: there is no such collector{}",
                                 enabled ? "" : "no-", printable(name),
                                 hint.empty() ? "; there are " + join(known, ", ") : hint));
    }
    settings.collectors[name].enabled = enabled;
  }
  return {};
}

/// It lies beside the binary in a checkout, and under the same prefix when installed.
std::string find_installed_catalog() {
  if (const char* chosen = ::secure_getenv("PMU_EXPORTER_EVENTS")) return chosen;
  std::error_code missing;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", missing).parent_path();
  for (const auto& place :
       {folder / "events", folder.parent_path() / "share/pmu-exporter/events"}) {
    if (place.is_absolute() && std::filesystem::is_directory(place, missing)) return place;
  }
  return "";
}

}  // namespace

Result<Config> load_config(const ConfigFlags& flags) {
  const auto builtins = load_builtin_collectors();
  if (!builtins) return builtins.error();
  const Config defaults{.history = {.path = flags.default_history_path}};
  auto config = flags.file.empty() ? defaults : read_config_file(flags.file, *builtins, defaults);
  if (!config) return config;

  override_with(flags.listen_addresses, config->web.listen_addresses);
  override_with(flags.telemetry_path, config->web.telemetry_path);
  override_with(flags.web_config_file, config->web.config_file);
  override_with(flags.history_path, config->history.path);
  override_with(flags.log_level, config->log.level);
  override_with(flags.log_format, config->log.format);

  Settings& settings = config->settings;
  override_with(flags.catalogs, settings.catalogs);
  settings.installed_catalog = find_installed_catalog();
  override_with(flags.platform_files, settings.platform_files);
  if (!flags.backend.empty()) {
    settings.backend = flags.backend == "direct" ? Backend::kDirect : Backend::kPerf;
    for (auto& [name, collector] : settings.collectors) collector.backend.reset();
  }
  if (flags.disable_defaults) settings.default_collectors = false;
  if (const auto switched = switch_collectors(flags, *builtins, settings); !switched) {
    return switched.error();
  }
  return config;
}

}  // namespace pmu
