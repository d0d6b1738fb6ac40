#include "collectors/sets/sets.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/sets/likwid_contents.h"
#include "collectors/sets/named_contents.h"
#include "collectors/sets/opcode_contents.h"
#include "collectors/sets/set_definition.h"

namespace pmu {
namespace {

bool is_present(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool is_bare_name(const std::string& path) {
  return !is_present(path) && path.find('/') == std::string::npos;
}

Result<std::string> installed_group(const std::string& name, const std::string& folder) {
  std::vector<std::string> roots{"/usr/local/share/likwid/perfgroups",
                                 "/usr/share/likwid/perfgroups"};
  if (const char* home = ::secure_getenv("HOME")) {
    roots.insert(roots.begin(), fmt::format("{}/.likwid/groups", home));
  }
  std::vector<std::string> groups;
  for (auto& root : roots) {
    root += "/" + folder;
    std::string path = fmt::format("{}/{}.txt", root, name);
    if (is_present(path)) return path;
    std::error_code missing;
    for (const auto& file : std::filesystem::directory_iterator{root, missing}) {
      if (file.path().extension() == ".txt") groups.push_back(file.path().stem());
    }
  }
  std::ranges::sort(groups);
  const std::string hint = suggestion(std::filesystem::path{name}.stem().string(), groups);
  return Error{Reason::kNotPresent,
               printable(fmt::format("'{:.200}' is no file, and no group in {}{}", name,
                                     join(roots, " or "), hint))};
}

Result<LikwidGroup> load_group(std::string path, const std::string& folder) {
  if (is_bare_name(path)) {
    if (path.find(':') != std::string::npos) return parse_likwid_events(path);
    const auto installed = installed_group(path, folder);
    if (!installed) return installed.error();
    path = *installed;
  }
  const auto text = read_text(path, kLikwidSizeLimit);
  if (!text) return text.error();
  return parse_likwid_group(*text, printable(path));
}

Result<void> add_group(const std::string& path, const EventLookup& lookup, const Platform& platform,
                       SetContents& contents) {
  const auto names = platform.likwid.empty() ? LikwidNames{} : load_likwid_names(platform.likwid);
  if (!names) return names.error();
  const auto group = load_group(path, names->folder);
  // One configuration may serve many kinds of machine, also one that has no folder of groups.
  if (!group && !(platform.likwid.empty() && is_bare_name(path))) return group.error();
  if (!platform.likwid.empty()) {
    add_likwid_group(*group, *names, lookup, contents);
    return {};
  }
  contents.entries.push_back(
      {.title = "group",
       .name = "group",
       .formula = Error{Reason::kNotSupported, "LIKWID's names are not known for this processor",
                        "name the events as perf does"}});
  return {};
}

Result<std::vector<CollectorDefinition>> define_each(const Settings& settings,
                                                     const Machine& machine,
                                                     const Platform& platform,
                                                     std::set<std::string> taken) {
  auto catalog = load_catalogs(settings.catalogs, machine.processor);
  if (!catalog) return catalog.error();
  std::vector<CollectorDefinition> definitions;
  for (const auto& set : settings.sets) {
    auto contents = resolve_set(set, settings, machine, platform, *catalog);
    if (!contents) {
      return in_context(fmt::format("{}: set {}", set.origin, set.name), contents.error());
    }
    definitions.push_back(define_exported(set.name, *std::move(contents), taken));
  }
  return definitions;
}

}  // namespace

Result<SetContents> contents_of(const SetSettings& set, const EventLookup& lookup,
                                const Platform& platform) {
  SetContents contents;
  if (!set.likwid_group.empty()) {
    const auto done = add_group(set.likwid_group, lookup, platform, contents);
    if (!done) return done.error();
  }
  if (!set.pcm_file.empty()) {
    const auto file = load_opcode_file(set.pcm_file);
    if (!file) return file.error();
    if (const auto own = check_opcode_model(set.pcm_file, lookup.machine().processor); !own) {
      contents.entries.push_back({.title = "file", .name = "file", .formula = own.error()});
    } else {
      add_opcode_file(*file, contents);
    }
  }
  if (const auto done = add_events(set.events, lookup, contents); !done) return done.error();
  add_metrics(set.metrics, lookup, contents);
  if (!set.events.empty() || !set.metrics.empty()) {
    for (const auto& warning : lookup.catalog().warnings()) warn(contents, warning);
  }
  return contents;
}

Result<SetContents> resolve_set(const SetSettings& set, const Settings& settings,
                                const Machine& machine, const Platform& platform,
                                Catalog& catalog) {
  const auto own = settings.collectors.find(set.name);
  const auto backend = own == settings.collectors.end() ? std::nullopt : own->second.backend;
  const EventLookup lookup{catalog, machine, backend.value_or(settings.backend), platform.likwid};
  auto contents = contents_of(set, lookup, platform);
  const auto is_unknown = [](const SetEntry& entry) {
    return !entry.formula && entry.formula.error().cause == Cause::kUnknownEvent;
  };
  if (contents && std::ranges::any_of(contents->entries, is_unknown) &&
      add_installed_catalog(settings.installed_catalog, machine.processor, catalog)) {
    return contents_of(set, lookup, platform);
  }
  return contents;
}

Result<std::vector<CollectorDefinition>> define_sets(
    const Settings& settings, const Machine& machine, const Platform& platform,
    const std::vector<CollectorDefinition>& builtin) {
  std::set<std::string> taken;
  for (const auto& collector : builtin) {
    for (const auto& metric : collector.metrics) taken.insert(metric.name);
  }
  auto definitions = define_each(settings, machine, platform, std::move(taken));
  // The allocator would keep a catalog's megabytes for a use that never comes.
  if (!settings.catalogs.empty() || !settings.sets.empty()) ::malloc_trim(0);
  return definitions;
}

}  // namespace pmu
