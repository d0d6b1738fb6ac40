#include "collectors/sets/likwid_events.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

std::optional<int> take_number(std::string_view& text) {
  const auto length = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = parse_int(text.substr(0, length));
  text.remove_prefix(length);
  return number;
}

std::optional<LikwidPlace> match(std::string_view name, const std::string& key,
                                 const LikwidUnit& unit) {
  LikwidPlace place{key, &unit};
  for (const char letter : key) {
    if (letter == '#') {
      place.number = take_number(name);
      if (!place.number) return std::nullopt;
    } else if (name.starts_with(letter)) {
      name.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  if (unit.counters > 0 && take_number(name).value_or(unit.counters) >= unit.counters) {
    return std::nullopt;
  }
  if (!name.empty()) return std::nullopt;
  if (place.number && !unit.numbers.empty()) {
    place.number = *place.number < std::ssize(unit.numbers) ? unit.numbers[*place.number] : -1;
  }
  return place;
}

bool same_name(std::string_view left, std::string_view right) {
  return to_lower(left) == to_lower(right);
}

/// The catalog's event that LIKWID would spell so: with "_" for ".", and less an uncore's prefix.
const CatalogEvent* spelt_alike(const LikwidEvent& line, const LikwidUnit& unit,
                                const Catalog& catalog) {
  const auto plain = [](std::string_view name) {
    std::string text = "_" + to_lower(name);
    std::ranges::replace(text, '.', '_');
    return text;
  };
  const std::string wanted = plain(line.name);
  const auto alike = std::ranges::find_if(catalog.events(), [&](const CatalogEvent& entry) {
    if (entry.event.pmu != unit.pmu) return false;
    const std::string name = plain(entry.event.name);
    return unit.pmu == "cpu" ? name == wanted : name.ends_with(wanted);
  });
  return alike == catalog.events().end() ? nullptr : &*alike;
}

Error unknown_event(const LikwidEvent& line, const LikwidUnit& unit, const Catalog& catalog) {
  const CatalogEvent* alike = spelt_alike(line, unit, catalog);
  std::vector<std::string> names;
  for (const auto& [name, terms] : unit.events) names.push_back(name);
  const std::string hint = alike != nullptr ? "" : suggestion(line.name, names);
  Error error = invalid(
      fmt::format("unknown event '{:.200}' on this processor{}", printable(line.name), hint));
  error.cause = Cause::kUnknownEvent;
  if (alike != nullptr) {
    error.fix =
        fmt::format("if the catalog's {} is meant, write that name", printable(alike->event.name));
  } else if (hint.empty()) {
    error.fix = catalog.events().empty() ? kInstallCatalog : "write the vendor's name for it";
  }
  return error;
}

Result<Event> programmable_event(const LikwidEvent& line, const LikwidUnit& unit,
                                 const EventLookup& lookup) {
  if (same_name(line.name, "GENERIC_EVENT")) {
    if (std::ranges::count(line.counter.options, "config", &LikwidOption::name) == 0) {
      return invalid("GENERIC_EVENT needs the option CONFIG");
    }
    return Event{.pmu = unit.pmu};
  }
  for (const auto& [name, terms] : unit.events) {
    if (!same_name(name, line.name)) continue;
    if (!terms) return in_context(name, terms.error());
    return Event{.pmu = unit.pmu, .terms = *terms};
  }
  for (const CatalogEvent* entry : lookup.catalog().find_events(line.name)) {
    if (entry->event.pmu == unit.pmu) return lookup.from_catalog(*entry);
  }
  if (const CatalogEvent* entry = vendors_namesake(line, unit, lookup.catalog()))
    return lookup.from_catalog(*entry);
  return unknown_event(line, unit, lookup.catalog());
}

Result<Event> fixed_event(const LikwidEvent& line, const LikwidPlace& place,
                          const EventLookup& lookup) {
  const LikwidUnit& unit = *place.unit;
  if (std::ranges::none_of(unit.names, [&](auto& name) { return same_name(name, line.name); })) {
    return invalid(
        fmt::format("it counts only {}, not '{:.200}'", unit.names.front(), printable(line.name)));
  }
  if (unit.direct && lookup.backend() != Backend::kDirect) {
    return Error{Reason::kNotPresent, fmt::format("only direct access reaches {}", unit.names[0]),
                 "use --backend=direct, or `backend: direct` for this set", 0,
                 Cause::kNeedsDirectAccess};
  }
  for (Event event : unit.choices) {
    const auto sites = lookup.sites(event);
    if (!sites) continue;
    if (!event.alias.empty()) {
      const Alias& alias = sites->front().pmu->format->aliases.at(event.alias);
      event.scale = alias.scale;
      event.unit = alias.unit;
    }
    return event;
  }
  return unit.choices.front();
}

Result<void> apply_option(const LikwidOption& option, const LikwidUnit& unit, Event& event) {
  const auto found = unit.options.find(option.name);
  if (found == unit.options.end()) {
    std::vector<std::string> names;
    for (const auto& [name, field] : unit.options) names.push_back(name);
    return invalid(fmt::format("it has no option '{:.40}'{}", printable(option.name),
                               suggestion(option.name, names)));
  }
  const LikwidField& field = found->second;
  if (!option.value && field.bits > 1) {
    return invalid(fmt::format("the option '{}' needs a value", option.name));
  }
  const std::uint64_t value = option.value.value_or(1);
  const std::uint64_t mask = (std::uint64_t{1} << field.bits) - 1;
  if (value > mask) {
    return invalid(
        fmt::format("{}={:#x} does not fit the option's {} bits", option.name, value, field.bits));
  }
  if (field.term == "kernel") {
    event.count_kernel = value != 0;
    return {};
  }
  auto term = std::ranges::find(event.terms, field.term, &Term::name);
  if (term == event.terms.end()) term = event.terms.insert(term, {field.term});
  term->value = (term->value & ~(mask << field.shift)) | value << field.shift;
  return {};
}

/// The encoder would refuse it too, but by the term's name, which the user never wrote.
Result<void> check_term_exists(const LikwidOption& option, const LikwidUnit& unit, Event event,
                               const EventLookup& lookup) {
  const std::string& term = unit.options.at(option.name).term;
  event.terms.clear();
  if (term == "kernel" || !lookup.sites(event)) return {};
  event.terms.push_back({term, 0});
  if (lookup.sites(event)) return {};
  return Error{Reason::kNotSupported,
               fmt::format("the option '{}' cannot be set here: {} has no term '{}'", option.name,
                           event.pmu, term)};
}

}  // namespace

const CatalogEvent* vendors_namesake(const LikwidEvent& line, const LikwidUnit& unit,
                                     const Catalog& catalog) {
  const auto is_listed = [&](const auto& event) { return same_name(event.first, line.name); };
  if (unit.pmu != "cpu" || std::ranges::any_of(unit.events, is_listed) ||
      !catalog.find_events(line.name).empty()) {
    return nullptr;
  }
  return spelt_alike(line, unit, catalog);
}

Result<LikwidPlace> find_likwid_counter(const std::string& name, const LikwidNames& names) {
  std::vector<std::string> examples;
  for (const auto* units : {&names.fixed, &names.units}) {
    for (const auto& [key, unit] : *units) {
      if (auto place = match(name, key, unit)) return *std::move(place);
      examples.push_back(unit.counters > 0 ? key + "0" : key);
      std::ranges::replace(examples.back(), '#', '0');
    }
  }
  return invalid(fmt::format("this processor has no counter '{:.40}'{}", printable(name),
                             suggestion(name, examples)));
}

Result<Event> translate_likwid_event(const LikwidEvent& line, const LikwidPlace& place,
                                     const EventLookup& lookup) {
  const LikwidUnit& unit = *place.unit;
  auto event =
      unit.counters > 0 ? programmable_event(line, unit, lookup) : fixed_event(line, place, lookup);
  if (!event) return event;
  event->name = line.spelling;
  event->count_kernel = event->pmu != "cpu";
  event->plain_count = true;
  for (const auto& option : line.counter.options) {
    auto done = apply_option(option, unit, *event);
    if (done) done = check_term_exists(option, unit, *event, lookup);
    if (!done) return done.error();
  }
  event->number = place.number;
  event->zero_if_absent = place.number.has_value();
  return event;
}

}  // namespace pmu
