#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/settings.h"
#include "daemon/history/history_config.h"

namespace pmu {

inline const std::vector<std::string> kLogLevels = {"debug", "info", "warn", "error"};
/// `logfmt` is node_exporter's name for its text format.
inline const std::vector<std::string> kLogFormats = {"text", "logfmt", "json"};
inline const std::vector<std::string> kBackends = {"perf", "direct"};

struct WebConfig {
  std::vector<std::string> listen_addresses = {":10768"};
  std::string telemetry_path = "/metrics";
  std::string config_file;

  bool operator==(const WebConfig&) const = default;
};

struct LogConfig {
  std::string level = "info";
  std::string format = "text";

  bool operator==(const LogConfig&) const = default;
};

struct Config {
  Settings settings;
  WebConfig web;
  LogConfig log;
  HistoryConfig history;
};

/// The flags that name a configuration file or override it. An empty one was not given.
struct ConfigFlags {
  std::string file;
  std::vector<std::string> listen_addresses;
  std::string telemetry_path;
  std::string web_config_file;
  std::string log_level;
  std::string log_format;
  std::string backend;
  std::string history_path;
  std::string default_history_path;  ///< Unlike the others, it gives way to the file.
  std::vector<std::string> catalogs;
  std::vector<std::string> platform_files;
  bool disable_defaults = false;
  std::vector<std::pair<std::string, bool>> collectors;  ///< Each turned on or off, in order.
};

/// The defaults, under the file, under the flags.
Result<Config> load_config(const ConfigFlags& flags);

}  // namespace pmu
