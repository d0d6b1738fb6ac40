#include "collectors/formats/likwid_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/formats/embedded.h"
#include "collectors/formats/event_syntax.h"
#include "collectors/formats/yaml.h"

namespace pmu {
namespace {

using Fields = std::map<std::string, LikwidField>;

void read_fields(const Yaml& yaml, Fields& fields) {
  for (const auto& [option, field] : yaml.entries()) {
    if (!field.is_map()) {
      fields[option] = {field.text()};
      continue;
    }
    field.allow_keys({"term", "bits", "shift"});
    fields[option] = {field.required("term").text(), field.required("bits").small_integer(),
                      field["shift"].small_integer()};
  }
}

void read_shared_keys(const Yaml& yaml, LikwidUnit& unit) {
  for (const auto& number : yaml["numbers"].items()) unit.numbers.push_back(number.small_integer());
  read_fields(yaml["options"], unit.options);
}

Result<std::vector<Term>> read_terms(const Yaml& yaml) {
  if (yaml.is_map())
    return Error{Reason::kNotSupported, yaml.required("unsupported").text()}.with_cause(
        Cause::kRuledOut);
  auto terms = parse_terms(yaml.text());
  if (!terms) yaml.fail(terms.error().message);
  return terms;
}

void read_programmable(const Yaml& yaml, LikwidUnit& unit) {
  yaml.allow_keys({"pmu", "counters", "numbers", "optional", "options", "events"});
  read_shared_keys(yaml, unit);
  unit.pmu = yaml["pmu"].text(unit.pmu);
  unit.counters = yaml["counters"].small_integer(unit.counters);
  unit.optional = yaml["optional"].flag(unit.optional);
  if (unit.pmu.empty() || unit.counters == 0) yaml.fail("a unit needs 'pmu' and 'counters'");
  for (const auto& [name, terms] : yaml["events"].entries()) {
    unit.events.insert_or_assign(name, read_terms(terms));
  }
}

LikwidUnit read_fixed(const Yaml& yaml) {
  yaml.allow_keys({"names", "event", "numbers", "options", "share_of", "direct"});
  LikwidUnit unit{.names = yaml.required("names").texts(),
                  .share_of = yaml["share_of"].text(),
                  .direct = yaml["direct"].flag()};
  read_shared_keys(yaml, unit);
  for (const auto& text : yaml.required("event").items()) {
    const auto event = parse_event(text.text());
    if (!event) text.fail(event.error().message);
    unit.choices.push_back(event.value_or({}));
  }
  return unit;
}

/// A sibling keeps only the events that it lists, so that a new one is never inherited unchecked.
void keep_inherited(const Yaml& yaml, LikwidNames& names) {
  for (auto& [key, unit] : names.units) {
    const auto kept = yaml[key].texts();
    std::erase_if(unit.events,
                  [&](const auto& event) { return std::ranges::count(kept, event.first) == 0; });
    if (unit.events.size() != kept.size()) yaml[key].fail("it lists an event that is not there");
  }
}

Result<void> read_file(const std::string& name, LikwidNames& names, Fields& common) {
  const std::string path = fmt::format("likwid/{}.yaml", name);
  const auto files = embedded_files();
  const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
  if (file == files.end()) {
    return invalid(fmt::format("there are no LIKWID names for '{}'", printable(name)));
  }
  const auto parsed = Yaml::parse(file->text, path);
  if (!parsed) return parsed.error();
  const Yaml& yaml = *parsed;
  yaml.allow_keys({"extends", "folder", "inherits", "options", "units", "fixed", "placeholders"});
  if (yaml["extends"]) {
    if (auto done = read_file(yaml["extends"].text(), names, common); !done) return done;
  }
  if (yaml["inherits"]) keep_inherited(yaml["inherits"], names);
  names.folder = yaml["folder"].text();
  read_fields(yaml["options"], common);
  for (const auto& [key, unit] : yaml["units"].entries()) read_programmable(unit, names.units[key]);
  for (const auto& [key, unit] : yaml["fixed"].entries()) names.fixed[key] = read_fixed(unit);
  for (const auto& event : yaml["placeholders"].texts()) names.placeholders.push_back(event);
  return yaml.status();
}

}  // namespace

Result<LikwidNames> load_likwid_names(const std::string& name) {
  LikwidNames names;
  Fields common;
  if (const auto done = read_file(name, names, common); !done) return done.error();
  for (auto& [key, unit] : names.units) unit.options.insert(common.begin(), common.end());
  return names;
}

}  // namespace pmu
