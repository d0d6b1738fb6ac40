#include "daemon/commands/events.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <spdlog/spdlog.h>

#include <map>
#include <set>

#include "collectors/base/text.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/formats/likwid_names.h"
#include "collectors/sets/event_lookup.h"
#include "collectors/sets/generic_names.h"
#include "collectors/sets/named_contents.h"
#include "daemon/process/streams.h"

namespace pmu {
namespace {

struct EventList {
  std::string text;
  std::vector<std::string> warnings;
};

class Lister {
 public:
  Lister(const EventLookup& lookup, const EventsOptions& options)
      : lookup_(lookup), tsv_(options.format == "tsv"), pattern_(to_lower(options.pattern)) {
    if (pattern_.find_first_of("*?[") == std::string::npos) pattern_ = "*" + pattern_ + "*";
    if (tsv_) {
      list_.text =
          options.metrics ? "name\tunit\tgroups\n" : "name\tpmu\tconfig\tconfig1\tconfig2\n";
    }
  }

  void add_catalog() {
    for (const auto& entry : lookup_.catalog().events()) {
      add(entry.spelling, entry.event.description, lookup_.from_catalog(entry));
    }
  }

  void add_kernels() {
    std::set<std::string> families;
    for (const Pmu& pmu : lookup_.machine().pmus) {
      // A file has no encoding to put in the columns of a TSV.
      if ((tsv_ && std::holds_alternative<FileSpec>(pmu.kind)) ||
          !families.insert(pmu.family).second)
        continue;
      for (const auto& [alias, meaning] : pmu.format->aliases) {
        const std::string name = fmt::format("{}/{}/", pmu.family, alias);
        add(name, "", Event{.name = name, .pmu = pmu.family, .alias = alias});
      }
    }
  }

  void add_generic() {
    for (const std::string& name : generic_event_names()) {
      if (lookup_.catalog().find_events(name).empty())
        add_as_written(name, "One of perf's own names.");
    }
  }

  /// The pattern may itself be an event, such as a raw code or a name with modifiers.
  void add_pattern_itself(const std::string& pattern) {
    if (matched_ == 0 && lookup_.find(pattern)) add_as_written(pattern, "");
  }

  void add_groups() {
    std::map<std::string, int> sizes;
    for (const auto& metric : lookup_.catalog().metrics()) {
      for (const std::string& group : metric.groups) ++sizes[group];
    }
    for (const auto& [group, size] : sizes) {
      if (tsv_ || !matches(group, "")) continue;
      list_.text +=
          printable(fmt::format("{:<55} a group of {} for -M", group,
                                size == 1 ? "one metric" : fmt::format("{} metrics", size))) +
          "\n";
    }
  }

  /// With `for_stat`, a name that several units have is written with its PMU, as -e needs it.
  void add_likwids(const LikwidNames& names, bool for_stat = false) {
    for (const auto& [key, unit] : names.units) {
      const std::string counters =
          fmt::format("LIKWID's name, on {0}0 to {0}{1}.", key, unit.counters - 1);
      for (const auto& [name, terms] : unit.events) {
        const bool needs_pmu = for_stat && terms && fits(name) && !lookup_.find(name);
        add(needs_pmu ? fmt::format("{}/{}/", unit.pmu, name) : name, counters,
            terms ? Result<Event>{Event{.name = name, .pmu = unit.pmu, .terms = *terms}}
                  : terms.error());
      }
    }
    for (const auto& [key, unit] : names.fixed) {
      const std::string counter = fmt::format("LIKWID's name, on {}.", key);
      if (for_stat) {
        add_as_written(unit.names.front(), counter);
      } else {
        add(unit.names.front(), counter, unit.choices.front());
      }
    }
  }

  void add_metrics() {
    for (const auto& metric : lookup_.catalog().metrics()) {
      const std::string groups = join(metric.groups, ";");
      if (!matches(metric.name, groups + " " + metric.description)) continue;
      SetContents contents;
      pmu::add_metrics({metric.name}, lookup_, contents);
      const auto& formula = contents.entries.back().formula;
      if (tsv_) {
        if (!formula) ++left_out_;
        if (!formula) continue;
        list_.text +=
            fmt::format("{}\t{}\t{}\n", cell(metric.name), cell(metric.unit), cell(groups));
        continue;
      }
      list_.text += printable(metric.name + (metric.unit.empty() ? "" : " [" + metric.unit + "]"));
      list_.text += "\n";
      add_line(metric.description);
      if (!groups.empty()) add_line("groups: " + groups);
      if (!formula) add_line("not available: " + describe(formula.error()));
    }
  }

  EventList finish(const std::string& pattern) {
    list_.warnings = lookup_.catalog().warnings();
    if (left_out_ > 0) {
      list_.warnings.push_back(fmt::format(
          "{} that this machine does not have are left out; --format=table says why", left_out_));
    }
    if (matched_ == 0) {
      list_.warnings.push_back(printable(
          fmt::format("nothing matches '{:.200}'{}", pattern, suggestion(pattern, names_))));
    }
    return std::move(list_);
  }

 private:
  /// A spreadsheet would run text that starts as a formula does.
  static std::string cell(std::string_view text) {
    return (text.find_first_of("=+-@\"") == 0 ? "'" : "") + printable(text);
  }

  bool fits(const std::string& text) const {
    return pattern_ == "**" ||
           ::fnmatch(pattern_.c_str(), to_lower(text).c_str(), FNM_NOESCAPE) == 0;
  }

  /// A table is for people, so it is also searched by description.
  bool matches(const std::string& name, const std::string& description) {
    const bool found = fits(name) || (!tsv_ && fits(description));
    if (found) ++matched_;
    if (matched_ == 0) names_.push_back(name);
    return found;
  }

  void add_as_written(const std::string& name, const std::string& description) {
    const auto events = lookup_.find(name);
    add(name, description, events ? Result<Event>{events->front()} : events.error());
  }

  void add_line(std::string_view text) {
    if (!text.empty()) list_.text += fmt::format("    {}\n", printable(text));
  }

  void add(const std::string& name, const std::string& description, Result<Event> event) {
    if (!matches(name, description)) return;
    const auto sites =
        event ? find_sites(*event, lookup_.machine(), lookup_.backend()) : event.error();
    if (!sites) {
      left_out_ += tsv_ ? 1 : 0;
      if (tsv_) return;
      list_.text += printable(name) + "\n";
      add_line(description);
      add_line("not available: " + describe(sites.error()));
      return;
    }
    const CounterSpec& counter = sites->front().counter;
    const bool is_generic = counter.encoding.generic_cache >= 0;
    const std::string family = is_generic ? "hw_cache" : sites->front().pmu->family;
    auto config = counter.encoding.config;
    if (is_generic) config[0] = counter.encoding.generic_cache;
    if (tsv_) {
      list_.text += fmt::format("{}\t{}\t{:#x}\t{:#x}\t{:#x}\n", cell(name), cell(family),
                                config[0], config[1], config[2]);
      return;
    }
    std::string words = fmt::format("config={:#x}", config[0]);
    for (std::size_t i = 1; i < config.size(); ++i) {
      if (config[i] != 0) words += fmt::format(",config{}={:#x}", i, config[i]);
    }
    const std::string source =
        counter.path.empty() ? fmt::format("{}/{}/", family, words) : counter.path;
    list_.text += printable(fmt::format("{:<55} {}", name, source)) + "\n";
    add_line(description);
    if (const auto countable = lookup_.sites(*event); !countable) {
      add_line("not available: " + describe(countable.error()));
    }
  }

  const EventLookup& lookup_;
  bool tsv_;
  std::string pattern_;
  EventList list_;
  std::size_t matched_ = 0;
  std::size_t left_out_ = 0;
  std::vector<std::string> names_;  // For a suggestion, should nothing match.
};

/// The events of the catalogs and the kernel, as this machine encodes them. It opens none.
Result<EventList> list_events(const Survey& survey, const Settings& settings,
                              const EventsOptions& options) {
  auto catalog = load_catalogs(settings.catalogs, survey.machine.processor);
  if (!catalog) return catalog.error();
  if (!options.likwid)
    add_installed_catalog(settings.installed_catalog, survey.machine.processor, *catalog);
  const std::string& likwid = survey.platform.likwid;
  const EventLookup lookup{*catalog, survey.machine, settings.backend, likwid};
  Lister lister{lookup, options};
  if (options.metrics) {
    lister.add_metrics();
    lister.add_groups();
  } else if (options.likwid) {
    if (survey.platform.likwid.empty()) {
      return Error{Reason::kNotSupported, "LIKWID's names are not known for this processor"};
    }
    const auto names = load_likwid_names(survey.platform.likwid);
    if (!names) return names.error();
    lister.add_likwids(*names);
  } else {
    lister.add_catalog();
    lister.add_kernels();
    lister.add_generic();
    if (!likwid.empty()) lister.add_likwids(load_likwid_names(likwid).value_or({}), true);
    lister.add_groups();
    lister.add_pattern_itself(options.pattern);
  }
  return lister.finish(options.pattern);
}

}  // namespace

Result<void> print_events(Surveyor& surveyor, const Settings& settings,
                          const EventsOptions& options) {
  const auto survey = surveyor.survey(settings);
  if (!survey) return survey.error();
  const auto list = list_events(*survey, settings, options);
  if (!list) return list.error();
  if (auto written = write_standard_output(list->text); !written) return written;
  for (const auto& warning : list->warnings) spdlog::warn("{}", printable(warning));
  return {};
}

}  // namespace pmu
