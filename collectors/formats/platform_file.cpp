#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/formats/bindings.h"
#include "collectors/formats/builtin_files.h"
#include "collectors/formats/embedded.h"
#include "collectors/formats/event_rules.h"
#include "collectors/formats/platform_names.h"
#include "collectors/formats/yaml.h"

namespace pmu {
namespace {

ProcessorMatch read_match(const Yaml& yaml) {
  yaml.allow_keys({"vendor", "family", "models", "steppings", "pmus", "gives_way"});
  ProcessorMatch match{.vendor = yaml["vendor"].text(),
                       .models = read_numbers(yaml["models"]),
                       .steppings = read_numbers(yaml["steppings"]),
                       .pmus = yaml["pmus"].texts(),
                       .gives_way = yaml["gives_way"].flag()};
  if (yaml["family"]) match.family = yaml["family"].small_integer();
  return match;
}

int read_counters(const Yaml& yaml, int inherited) {
  const int counters = yaml.small_integer(inherited);
  if (counters > kMostCounters) yaml.fail("a unit has at most 32 counters");
  return counters;
}

void read_limits(const Yaml& yaml, Limits& limits) {
  limits.counters = read_counters(yaml["counters"], limits.counters);
  limits.free_running = yaml["free_running"].flag(limits.free_running);
  limits.one_filter = yaml["one_filter"].flag(limits.one_filter);
  limits.max_rate = yaml["max_rate"].number(limits.max_rate);
  limits.refresh = yaml["refresh"].duration(limits.refresh);
  limits.falls_at_wrap = yaml["falls_at_wrap"].flag(limits.falls_at_wrap);
  limits.sticks_at_bits = yaml["sticks_at_bits"].small_integer(limits.sticks_at_bits);
  if (limits.sticks_at_bits > 64) yaml["sticks_at_bits"].fail("a counter has at most 64 bits");
  if (yaml["always_moves"]) limits.always_moves = yaml["always_moves"].small_integer();
  if (yaml["wraps_in"]) limits.wraps_in = yaml["wraps_in"].duration();
  if (limits.wraps_in && *limits.wraps_in < std::chrono::seconds{1}) {
    yaml["wraps_in"].fail("'wraps_in' must be at least 1s");
  }

  if (yaml["fixed"]) limits.fixed.clear();
  for (const auto& counter : yaml["fixed"].items()) {
    counter.allow_keys({"config", "watchdog", "leader"});
    for (const auto& config : counter.required("config").items()) {
      limits.fixed.push_back({.config = config.integer(), .watchdog = counter["watchdog"].flag()});
      if (counter["leader"]) limits.fixed.back().leader = counter["leader"].integer();
    }
  }
  if (yaml["paired"]) limits.paired = read_numbers(yaml["paired"]);
  if (yaml["restricted"]) limits.restricted = read_restricted(yaml["restricted"]);
}

PlacedBy read_placed_by(const Yaml& yaml) {
  const std::string way = yaml.choice(
      {"socket_of_cpu", "node_of_cpu", "distinct_cpus", "distinct_cpus_or_order", "nothing"});
  if (way == "node_of_cpu") return PlacedBy::kNodeOfCpu;
  if (way == "distinct_cpus") return PlacedBy::kDistinctCpus;
  if (way == "distinct_cpus_or_order") return PlacedBy::kDistinctCpusOrOrder;
  return way == "nothing" ? PlacedBy::kNothing : PlacedBy::kSocketOfCpu;
}

/// Changes only what the file gives, so that a unit is described by how it differs.
void read_unit(const Yaml& yaml, UnitDescription& unit) {
  yaml.allow_keys({"counters",        "counters_without_smt",
                   "fixed",           "restricted",
                   "free_running",    "one_filter",
                   "max_rate",        "wraps_in",
                   "refresh",         "other_names",
                   "driver",          "number_label",
                   "per_controller",  "numbered_across_sockets",
                   "unwired",         "distinct_by",
                   "ports",           "falls_at_wrap",
                   "sticks_at_bits",  "since_linux",
                   "once_per_socket", "slice_kibibytes",
                   "paired",          "counters_vary",
                   "placed_by",       "second_die_from",
                   "always_moves"});
  read_limits(yaml, unit.limits);
  unit.counters_without_smt =
      read_counters(yaml["counters_without_smt"], unit.counters_without_smt);
  unit.driver = yaml["driver"].text(unit.driver);
  unit.since_linux = yaml["since_linux"].text(unit.since_linux);
  unit.once_per_socket = yaml["once_per_socket"].flag(unit.once_per_socket);
  unit.slice_kibibytes = yaml["slice_kibibytes"].small_integer(unit.slice_kibibytes);
  unit.number_label = yaml["number_label"].text(unit.number_label);
  unit.per_controller = yaml["per_controller"].small_integer(unit.per_controller);
  unit.numbered_across_sockets = yaml["numbered_across_sockets"].flag(unit.numbered_across_sockets);
  unit.distinct_by = yaml["distinct_by"].text(unit.distinct_by);
  unit.counters_vary = yaml["counters_vary"].flag(unit.counters_vary);
  if (yaml["placed_by"]) unit.placed_by = read_placed_by(yaml["placed_by"]);
  if (yaml["second_die_from"]) unit.second_die_from = yaml["second_die_from"].integer();
  if (yaml["other_names"]) unit.other_names = yaml["other_names"].texts();
  if (yaml["unwired"]) unit.unwired = read_numbers(yaml["unwired"]);
  if (const Yaml ports = yaml["ports"]) {
    ports.allow_keys({"count", "first_device", "chipset_stack"});
    unit.ports = {.count = ports.required("count").small_integer(),
                  .first_device = ports["first_device"].small_integer()};
    if (ports["chipset_stack"]) unit.ports->chipset_stack = ports["chipset_stack"].small_integer();
  }
}

OffByDefault read_off_by_default(const Yaml& yaml) {
  if (!yaml.is_map()) return {.reason = yaml.text()};
  yaml.allow_keys({"reason", "roles", "unless_it_fits"});
  return {yaml.required("reason").text(), yaml["roles"].texts(), yaml["unless_it_fits"].flag()};
}

void read_platform(const Yaml& yaml, Platform& platform) {
  yaml.allow_keys({"name", "title", "extends", "match", "checked", "registers", "likwid", "units",
                   "quirks", "events", "probes", "roles", "off_by_default"});
  const bool amends_namesake = platform.name == yaml["name"].text();
  platform.name = yaml.required("name").text();
  platform.title = yaml["title"].text(amends_namesake ? platform.title : platform.name);
  if (yaml["match"] || !amends_namesake) platform.matches.clear();
  for (const auto& match : yaml["match"].items()) platform.matches.push_back(read_match(match));

  const std::string checked = yaml["checked"].choice({"lab", "event_list", "documents"});
  platform.checked = checked == "lab"          ? Evidence::kLab
                     : checked == "event_list" ? Evidence::kEventList
                                               : Evidence::kDocuments;
  // Registers and LIKWID's names hold for one generation, so its successors do not inherit them.
  platform.registers = yaml["registers"].text(amends_namesake ? platform.registers : "");
  platform.likwid = yaml["likwid"].text(amends_namesake ? platform.likwid : "");

  for (const auto& [family, unit] : yaml["units"].entries()) {
    read_unit(unit, platform.units[family]);
    if (!unit) platform.units.erase(family);
  }
  for (const auto& [collector, reason] : yaml["off_by_default"].entries()) {
    platform.off_by_default[collector] = read_off_by_default(reason);
    if (!reason) platform.off_by_default.erase(collector);
  }
  read_quirks(yaml["quirks"], platform.quirks);
  read_bindings(yaml, platform.bindings);
}

struct File {
  Yaml yaml;
  std::string user_path;
  const EmbeddedFile* builtin = nullptr;  // If it is one, `yaml` has only its head.
  std::string name = yaml["name"].text();
};

/// The keys that say which processors a built-in file is for, which stand before all that is long.
/// Parsing every file whole would take a third of a command's start.
std::string_view head_of(std::string_view text) {
  for (const char* key :
       {"\noff_by_default:", "\nunits:", "\nevents:", "\nprobes:", "\nroles:", "\nquirks:"})
    text = text.substr(0, text.find(key));
  return text;
}

/// Reads a file on top of those that it extends. `lineage` gets them all, itself first.
Result<Platform> inherit(const std::vector<File>& files, std::size_t index,
                         std::vector<const File*>& lineage) {
  const File& file = files[index];
  lineage.push_back(&file);
  Platform platform{.quirks = builtin_quirks()};
  if (const Yaml extends = file.yaml["extends"]) {
    // The last file of a name stands for it, except to the files that amend it.
    std::size_t end = extends.text() == file.name ? index : files.size();
    while (end > 0 && files[end - 1].name != extends.text()) --end;
    if (end == 0) {
      std::vector<std::string> names;
      for (const auto& other : files) names.push_back(other.name);
      extends.fail(fmt::format("there is no platform '{}'{}", extends.text(),
                               suggestion(extends.text(), names)));
    } else if (lineage.size() > files.size()) {
      extends.fail("platforms extend one another in a circle");
    } else {
      auto parent = inherit(files, end - 1, lineage);
      if (!parent) return parent;
      platform = *std::move(parent);
    }
  }
  const auto whole = file.builtin != nullptr
                         ? Yaml::parse(file.builtin->text, std::string{file.builtin->path})
                         : file.yaml;
  if (!whole) return whole.error();
  read_platform(*whole, platform);
  if (!file.user_path.empty()) {
    platform.file = file.user_path;
  } else if (!platform.file.empty()) {
    platform.checked = Evidence::kDocuments;  // It was checked without the user's changes.
  }
  for (const Yaml* yaml : {&file.yaml, &*whole}) {
    if (const auto status = yaml->status(); !status) return status.error();
  }
  return platform;
}

/// Only a platform that matches something is whole; the others leave names to their heirs.
Result<Platform> read_whole(const std::vector<File>& files, std::size_t index) {
  std::vector<const File*> lineage;
  auto platform = inherit(files, index, lineage);
  if (!platform || platform->matches.empty()) return platform;
  for (const File* file : lineage) {
    if (file->user_path.empty()) continue;
    if (const auto known = check_names(file->yaml, *platform); !known) return known.error();
  }
  return platform;
}

bool is_extended(const std::vector<File>& files, const File& file) {
  return std::ranges::any_of(files, [&](const File& other) {
    return &other != &file && other.yaml["extends"].text() == file.name;
  });
}

Result<std::vector<File>> parse_files(const std::vector<std::string>& user_files) {
  std::vector<File> files;
  for (const auto& file : embedded_files()) {
    if (!file.path.starts_with("platforms/")) continue;
    auto yaml = Yaml::parse(head_of(file.text), std::string{file.path});
    if (!yaml) return yaml.error();
    files.push_back({*std::move(yaml), "", &file});
  }
  for (const auto& path : user_files) {
    auto yaml = Yaml::load(path);
    if (!yaml) return yaml.error();
    files.push_back({*std::move(yaml), path});
  }
  return files;
}

bool is_replaced(const std::vector<File>& files, std::size_t index) {
  return std::any_of(files.begin() + static_cast<std::ptrdiff_t>(index) + 1, files.end(),
                     [&](const File& later) { return later.name == files[index].name; });
}

}  // namespace

Result<std::vector<Platform>> load_platforms(const std::vector<std::string>& user_files) {
  const auto files = parse_files(user_files);
  if (!files) return files.error();
  std::vector<Platform> platforms;
  for (std::size_t index = 0; index < files->size(); ++index) {
    if (is_replaced(*files, index)) continue;
    auto platform = read_whole(*files, index);
    if (!platform) return platform.error();
    platforms.push_back(*std::move(platform));
  }
  return platforms;
}

Result<Platform> load_platform(const std::vector<std::string>& user_files,
                               const Processor& processor) {
  const auto files = parse_files(user_files);
  if (!files) return files.error();
  std::optional<std::size_t> chosen;
  int best = 0;
  int best_for_users = 0;  // What a file of the user's must reach.
  for (std::size_t index = 0; index < files->size(); ++index) {
    const File& file = (*files)[index];
    std::vector<ProcessorMatch> matches;
    if (file.user_path.empty()) {
      // Of a built-in file that is not chosen, nothing more need be read.
      for (const auto& match : file.yaml["match"].items()) matches.push_back(read_match(match));
    } else {
      const auto platform = read_whole(*files, index);
      if (!platform) return platform.error();
      matches = platform->matches;
      if (matches.empty() && !is_extended(*files, file)) {
        file.yaml.fail("with no 'match', and no file that extends it, it would never be used");
        return file.yaml.status().error();
      }
    }
    if (is_replaced(*files, index)) continue;
    for (const auto& match : matches) {
      const int keys = exactness(match, processor);
      if (keys >= (file.user_path.empty() ? best : best_for_users)) chosen = index;
      best = std::max(best, keys);
      if (!match.gives_way) best_for_users = std::max(best_for_users, keys);
    }
  }
  if (!chosen) return invalid("no platform file matches this processor");
  return read_whole(*files, *chosen);
}

}  // namespace pmu
