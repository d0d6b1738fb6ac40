#include "daemon/config/config_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "collectors/base/text.h"
#include "collectors/formats/yaml.h"

namespace pmu {
namespace {

constexpr Duration kShortestInterval = std::chrono::milliseconds{10};
constexpr Duration kLongestInterval = std::chrono::hours{1};
constexpr std::size_t kMostSets = 64;             // Each has a thread.
constexpr std::size_t kMostNamesInASet = 10'000;  // Cascade Lake's whole list has 5,763.

/// The settings that a set has as a collector.
CollectorDefinition set_as_collector() {
  return {.granularities = {
              {"socket", {}}, {"numa_node", {}}, {"cpu", {}}, {"box", {}}, {"cgroup", {}}}};
}

template <typename Value>
std::vector<std::string> keys_of(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

Backend read_backend(const Yaml& yaml) {
  return yaml.choice(kBackends) == "direct" ? Backend::kDirect : Backend::kPerf;
}

void read_option(const Yaml& yaml, const std::string& name, const OptionDefinition& option,
                 CollectorSettings& settings) {
  const OptionDefinition::Kind kind = option.kind;
  if (kind == OptionDefinition::Kind::kList && !option.choices.empty()) {
    for (const Yaml& item : yaml.items())
      settings.lists[name].push_back(item.choice(option.choices));
    if (!settings.lists.contains(name)) yaml.fail(fmt::format("'{}' must not be empty", name));
  } else if (kind == OptionDefinition::Kind::kList) {
    settings.lists[name] = yaml.texts();
  } else if (kind == OptionDefinition::Kind::kChoice) {
    settings.lists[name] = {yaml.choice(option.choices)};
  } else if (kind == OptionDefinition::Kind::kFolder) {
    settings.lists[name] = {yaml.text()};
    if (!yaml.text().starts_with('/')) yaml.fail(fmt::format("'{}' must be a whole path", name));
  } else if (kind == OptionDefinition::Kind::kDuration) {
    settings.numbers[name] = to_seconds(yaml.duration());
  } else if (kind == OptionDefinition::Kind::kFlag) {
    settings.numbers[name] = yaml.flag() ? 1 : 0;
  } else {
    const double number = settings.numbers[name] = yaml.number();
    if (number <= 0) yaml.fail(fmt::format("'{}' must be above 0", name));
    if (kind == OptionDefinition::Kind::kCount && number != std::floor(number)) {
      yaml.fail(fmt::format("'{}' must be a whole number", name));
    }
  }
}

/// `keys` are the further ones that the caller reads.
void read_collector(const Yaml& yaml, const CollectorDefinition& definition,
                    std::vector<std::string> keys, CollectorSettings& settings) {
  keys.insert(keys.end(), {"enabled", "interval", "backend", "multiplex"});
  if (!definition.granularities.empty()) keys.emplace_back("granularity");
  std::ranges::copy(keys_of(definition.options), std::back_inserter(keys));
  yaml.allow_keys(keys);

  if (const Yaml value = yaml["enabled"]) settings.enabled = value.flag();
  if (const Yaml value = yaml["backend"]) settings.backend = read_backend(value);
  if (const Yaml value = yaml["multiplex"]) settings.multiplex = value.flag();
  if (const Yaml value = yaml["granularity"]) {
    settings.granularity = value.choice(keys_of(definition.granularities));
  }
  if (const Yaml value = yaml["interval"]) {
    settings.interval = value.duration();
    if (settings.interval < kShortestInterval || settings.interval > kLongestInterval) {
      value.fail("'interval' must be between 10ms and 1h");
    }
  }
  for (const auto& [name, option] : definition.options) {
    if (const Yaml value = yaml[name]) read_option(value, name, option, settings);
  }
}

void read_controller_nodes(const Yaml& yaml, Settings& settings) {
  for (const auto& [key, nodes] : yaml.entries()) {
    const auto socket = parse_int(key);
    if (!socket || *socket < 0) {
      nodes.fail(fmt::format("'{}' is not the number of a socket", key));
      return;
    }
    int controller = 0;
    for (const Yaml& node : nodes.items()) {
      if (node) settings.controller_nodes[*socket][controller] = node.small_integer();
      ++controller;
    }
  }
}

bool is_set_name(const std::string& name) {
  constexpr std::size_t kLongest = 64;
  const std::string lower = to_lower(name);
  return !name.empty() && name.size() <= kLongest &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

class ConfigReader {
 public:
  ConfigReader(const std::string& path, const std::vector<CollectorDefinition>& builtins,
               Config defaults)
      : folder_(std::filesystem::path{path}.parent_path()),
        builtins_(builtins),
        config_(std::move(defaults)) {}

  Config read(const Yaml& root) && {
    root.allow_keys({"collectors", "default_collectors", "sets", "catalogs", "platform_files",
                     "backend", "count_isolated_cpus", "memory_controller_nodes", "web", "log",
                     "history"});
    Settings& settings = config_.settings;
    settings.default_collectors = root["default_collectors"].flag(true);
    settings.backend = read_backend(root["backend"]);
    settings.count_isolated_cpus = root["count_isolated_cpus"].flag();
    settings.catalogs = paths(root["catalogs"]);
    settings.platform_files = paths(root["platform_files"]);
    read_controller_nodes(root["memory_controller_nodes"], settings);
    for (const auto& [name, set] : root["sets"].entries()) read_set(name, set);
    read_collectors(root["collectors"]);
    read_web(root["web"]);
    read_log(root["log"]);
    read_history(root["history"]);
    return std::move(config_);
  }

 private:
  std::string path(const Yaml& yaml) const {
    const std::string given = yaml.text();
    return given.empty() ? "" : (folder_ / given).string();
  }

  std::vector<std::string> paths(const Yaml& yaml) const {
    std::vector<std::string> found;
    for (const Yaml& item : yaml.items()) {
      if (item) found.push_back(path(item));
    }
    return found;
  }

  /// A bare name that is no file here is that of a group which LIKWID has installed.
  std::string likwid_group(const Yaml& yaml) const {
    std::error_code ignored;
    const std::string text = yaml.text();
    const bool lists_events = text.find(':') != std::string::npos;
    const bool is_bare = text.find_first_of(lists_events ? "/" : "/.") == std::string::npos;
    return is_bare && !std::filesystem::is_regular_file(path(yaml), ignored) ? text : path(yaml);
  }

  void read_set(const std::string& name, const Yaml& yaml) {
    Settings& settings = config_.settings;
    if (settings.sets.size() == kMostSets) {
      yaml.fail(fmt::format("there are more than {} sets", kMostSets));
      return;
    }
    const auto builtin = std::ranges::find(builtins_, name, &CollectorDefinition::name);
    if (!is_set_name(name)) {
      yaml.fail("a set's name is part of its metrics' names: use up to 64 letters, digits, _ or -");
    } else if (builtin != builtins_.end() && !builtin->gives_way) {
      yaml.fail(fmt::format("'{}' is a built-in collector; give the set another name", name));
    }
    // A set is no default: it was asked for.
    CollectorSettings& own = settings.collectors[name] = {.enabled = true};
    read_collector(yaml, set_as_collector(), {"likwid_group", "pcm_file", "events", "metrics"},
                   own);
    SetSettings set{.name = name,
                    .origin = yaml.where(),
                    .likwid_group = likwid_group(yaml["likwid_group"]),
                    .pcm_file = path(yaml["pcm_file"]),
                    .events = yaml["events"].texts(),
                    .metrics = yaml["metrics"].texts()};
    if (set.events.size() + set.metrics.size() > kMostNamesInASet) {
      yaml.fail(fmt::format("the set '{}' lists more than the limit of {} events and metrics", name,
                            kMostNamesInASet));
    }
    // PCM shows each device and each stack.
    if (!set.pcm_file.empty() && !own.granularity) own.granularity = "box";
    if (set.likwid_group.empty() && set.pcm_file.empty() && set.events.empty() &&
        set.metrics.empty()) {
      yaml.fail(
          fmt::format("the set '{}' needs events, metrics, a likwid_group or a pcm_file", name));
    }
    settings.sets.push_back(std::move(set));
  }

  void read_collectors(const Yaml& yaml) {
    yaml.allow_keys(collector_names(builtins_, config_.settings));
    for (const auto& [name, collector] : yaml.entries()) {
      CollectorSettings& own = config_.settings.collectors[name];
      if (collector && !collector.is_map()) {
        own.enabled = collector.flag();
        continue;
      }
      const auto builtin = std::ranges::find(builtins_, name, &CollectorDefinition::name);
      const bool is_a_set = builtin == builtins_.end() ||
                            std::ranges::count(config_.settings.sets, name, &SetSettings::name) > 0;
      read_collector(collector, is_a_set ? set_as_collector() : *builtin, {}, own);
    }
  }

  void read_web(const Yaml& yaml) {
    yaml.allow_keys({"listen_address", "telemetry_path", "config_file"});
    WebConfig& web = config_.web;
    if (auto addresses = yaml["listen_address"].texts(); !addresses.empty()) {
      web.listen_addresses = std::move(addresses);
    }
    web.telemetry_path = yaml["telemetry_path"].text(web.telemetry_path);
    web.config_file = path(yaml["config_file"]);
  }

  void read_log(const Yaml& yaml) {
    yaml.allow_keys({"level", "format"});
    if (const Yaml value = yaml["level"]) config_.log.level = value.choice(kLogLevels);
    if (const Yaml value = yaml["format"]) config_.log.format = value.choice(kLogFormats);
  }

  void read_history(const Yaml& yaml) {
    using namespace std::chrono_literals;
    HistoryConfig& history = config_.history;
    if (yaml && !yaml.is_map()) {
      history.enabled = yaml.flag();
      return;
    }
    yaml.allow_keys({"enabled", "interval", "path", "keep", "max_bytes", "add"});
    history.enabled = yaml["enabled"].flag(history.enabled);
    history.interval = yaml["interval"].duration(history.interval);
    if (history.interval < 100ms || history.interval > 1min || history.interval % 1ms != 0ms)
      yaml["interval"].fail("'interval' must be whole milliseconds, between 100ms and 1m");
    if (yaml["path"]) history.path = path(yaml["path"]);
    history.keep = yaml["keep"].duration(history.keep);
    if (history.keep < 1s) yaml["keep"].fail("'keep' must be at least 1s");
    const double max_bytes = yaml["max_bytes"].number(static_cast<double>(history.max_bytes));
    if (max_bytes < kLeastStoreBytes || max_bytes > 1e15) {
      yaml["max_bytes"].fail(
          fmt::format("'max_bytes' must be between {} and 1e15", kLeastStoreBytes));
    } else {
      history.max_bytes = static_cast<std::uint64_t>(max_bytes);
    }
    for (const Yaml& name : yaml["add"].items())
      history.add.push_back(name.choice(collector_names(builtins_, config_.settings)));
  }

  std::filesystem::path folder_;
  const std::vector<CollectorDefinition>& builtins_;
  Config config_;
};

}  // namespace

Result<Config> read_config_file(const std::string& path,
                                const std::vector<CollectorDefinition>& builtins, Config defaults) {
  const auto root = Yaml::load(path);
  if (!root) return root.error();
  Config config = ConfigReader{path, builtins, std::move(defaults)}.read(*root);
  if (const auto status = root->status(); !status) return status.error();
  return config;
}

std::vector<std::string> collector_names(const std::vector<CollectorDefinition>& builtins,
                                         const Settings& settings) {
  std::vector<std::string> names;
  for (const auto& builtin : builtins) names.push_back(builtin.name);
  for (const auto& set : settings.sets) names.push_back(set.name);
  return names;
}

}  // namespace pmu
