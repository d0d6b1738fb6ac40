#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/time.h"

namespace pmu {

enum class Backend { kPerf, kDirect };

struct CollectorSettings {
  std::optional<bool> enabled;
  std::optional<std::string> granularity;
  std::optional<Duration> interval;
  std::optional<Backend> backend;
  bool multiplex = false;                 ///< Also count what does not fit beside the defaults.
  std::map<std::string, double> numbers;  ///< Its own options; a flag is 0 or 1.
  std::map<std::string, std::vector<std::string>> lists;
};

/// A user's set. Its CollectorSettings are under its name in Settings::collectors.
struct SetSettings {
  std::string name;
  std::string origin;  ///< "file:line", for messages.
  std::string likwid_group;
  std::string pcm_file;
  std::vector<std::string> events;
  std::vector<std::string> metrics;
};

/// What the user asked to have measured, from the configuration file and the flags.
struct Settings {
  std::map<std::string, CollectorSettings> collectors;
  bool default_collectors = true;
  Backend backend = Backend::kPerf;
  bool count_isolated_cpus = false;
  std::vector<std::string> catalogs;
  std::string installed_catalog;  ///< A folder, or empty. It is read only for a name that needs it.
  std::vector<std::string> platform_files;
  std::vector<SetSettings> sets;
  /// Under sub-NUMA clustering: the node of each memory controller, by socket and controller.
  std::map<int, std::map<int, int>> controller_nodes;
};

}  // namespace pmu
