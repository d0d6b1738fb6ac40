#include "collectors/sets/named_contents.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/formats/event_syntax.h"
#include "collectors/plan/driver_rules.h"
#include "collectors/sets/metric_expansion.h"

namespace pmu {
namespace {

using Kind = SetEntry::Kind;

bool is_level(const Result<std::vector<Site>>& sites) {
  return sites && sites->front().counter.level;
}

void add_metric(const CatalogMetric& metric, bool named, MetricExpansion& expansion,
                const EventLookup& lookup, SetContents& contents) {
  SetEntry entry{.title = metric.name,
                 .name = metric.name,
                 .unit = metric.unit,
                 .scale = metric.scale,
                 .description = metric.description,
                 .named = named,
                 .metric = &metric,
                 .formula = expansion.expand(metric)};
  for (const auto& key : entry.formula ? names_in(*entry.formula) : std::vector<std::string>{}) {
    if (key == kDurationName) continue;
    const Event& event = contents.events.at(key);
    const auto sites = lookup.sites(event);
    if (!sites) entry.formula = in_context(printable(metric.name), sites.error());
    if (!sites) break;
    entry.has_level |= is_level(sites);
  }
  if (entry.formula && !entry.has_level) {
    for (const auto& key : names_in(*entry.formula)) {
      if (key == kDurationName) continue;
      contents.entries.push_back({.kind = Kind::kInput,
                                  .title = contents.events.at(key).name,
                                  .formula = Formula::named(key)});
    }
  }
  contents.entries.push_back(std::move(entry));
}

/// The code in a record that is both counts only a part of what its formula does.
bool add_event_that_is_a_metric(std::string_view text, const EventLookup& lookup,
                                SetContents& contents) {
  const auto metrics = lookup.catalog().find_metrics(text);
  if (metrics.size() != 1 || lookup.catalog().find_events(text).empty()) return false;
  MetricExpansion expansion{lookup, contents};
  add_metric(*metrics.front(), true, expansion, lookup, contents);
  SetEntry count = contents.entries.back();
  if (count.formula && !is_linear(*count.formula)) return true;
  contents.entries.back().kind = Kind::kScaled;
  count.kind = Kind::kCount;
  count.title = text;
  contents.entries.push_back(std::move(count));
  return true;
}

void add_event(std::string_view text, const EventLookup& lookup, SetContents& contents) {
  if (add_event_that_is_a_metric(text, lookup, contents)) return;
  const auto events = lookup.find(text);
  if (!events) {
    contents.entries.push_back({.kind = Kind::kCount,
                                .title = std::string{text},
                                .named = true,
                                .formula = events.error()});
    return;
  }
  for (const Event& event : *events) {
    const std::string key = fmt::format("{}{}", events->size() > 1 ? event.pmu + " " : "", text);
    contents.events[key] = event;
    add_event_entries(key, {.title = event.name, .named = true}, lookup, contents);
  }
}

Error unknown_metric(std::string_view name, const Catalog& catalog) {
  std::vector<std::string> names;
  for (const auto& metric : catalog.metrics()) {
    names.push_back(metric.name);
    names.insert(names.end(), metric.groups.begin(), metric.groups.end());
  }
  Error error =
      invalid(printable(fmt::format("unknown metric '{:.200}'{}", name, suggestion(name, names))));
  error.cause = Cause::kUnknownEvent;
  if (names.empty()) error.fix = kInstallCatalog;
  return error;
}

}  // namespace

void add_event_entries(const std::string& key, SetEntry entry, const EventLookup& lookup,
                       SetContents& contents) {
  const Event& event = contents.events.at(key);
  const auto sites = lookup.sites(event);
  if (sites && selects_no_state(sites->front().counter.encoding, *sites->front().pmu)) {
    warn(contents, fmt::format("{} selects no line state, so it counts nothing on real hardware; "
                               "give it the option STATE or the term filter_state",
                               printable(entry.title)));
  }
  entry.name = entry.title;
  entry.description = event.description;
  entry.has_level = is_level(sites);
  entry.formula = entry.has_level ? mean_of(key) : Formula::named(key);
  if (!sites) entry.formula = sites.error();
  if (!entry.has_level) {
    entry.kind = Kind::kCount;
    contents.entries.push_back(entry);
    if (!sites || (event.scale == 1 && event.unit.empty())) return;
  }
  entry.kind = entry.has_level ? Kind::kFormula : Kind::kScaled;
  entry.scale = event.scale;
  entry.unit = event.unit;
  contents.entries.push_back(std::move(entry));
}

Result<void> add_events(const std::vector<std::string>& lists, const EventLookup& lookup,
                        SetContents& contents) {
  std::map<std::string, std::string> texts;  // By the names that they will have.
  for (const auto& list : lists) {
    for (const auto& text : split_event_list(list)) {
      const auto event = parse_event(text);
      if (!event) return event.error();
      if (texts.emplace(event->name, text).first->second != text) {
        return invalid(fmt::format("two events are named '{}'", printable(event->name)));
      }
      add_event(text, lookup, contents);
    }
  }
  return {};
}

void add_metrics(const std::vector<std::string>& lists, const EventLookup& lookup,
                 SetContents& contents) {
  MetricExpansion expansion{lookup, contents};
  std::vector<const CatalogMetric*> added;
  for (const auto& list : lists) {
    // Some of Intel's names hold a comma.
    const bool is_one = !lookup.catalog().find_metrics(trim(list)).empty();
    for (const auto name : is_one ? std::vector{trim(list)} : split(list, ',')) {
      auto metrics = lookup.catalog().find_metrics(name);
      const bool named = !metrics.empty();
      if (!named) metrics = lookup.catalog().find_group(name);
      if (metrics.empty()) {
        contents.entries.push_back({.title = std::string{name},
                                    .name = std::string{name},
                                    .named = true,
                                    .formula = unknown_metric(name, lookup.catalog())});
      }
      for (const CatalogMetric* metric : metrics) {
        if (std::ranges::count(added, metric) > 0) continue;
        added.push_back(metric);
        add_metric(*metric, named, expansion, lookup, contents);
      }
    }
  }
}

}  // namespace pmu
