#include "collectors/formats/bindings.h"

#include "collectors/formats/event_rules.h"
#include "collectors/formats/event_syntax.h"
#include "collectors/formats/formula_syntax.h"

namespace pmu {
namespace {

Repeat read_repeat(const Yaml& yaml) {
  constexpr int kMostRepeats = 64;
  yaml.allow_keys({"label", "count", "term", "step", "values"});
  Repeat repeat{.labels = yaml.required("label").texts(),
                .term = yaml.required("term").text(),
                .step = yaml["step"].integer(),
                .values = read_numbers(yaml["values"])};
  repeat.count = repeat.values.empty() ? yaml.required("count").small_integer()
                                       : static_cast<int>(repeat.values.size());
  if (repeat.count < 1 || repeat.count > kMostRepeats)
    yaml[repeat.values.empty() ? "count" : "values"].fail("'count' must be 1 to 64");
  return repeat;
}

Event read_bound_event(const std::string& name, const Yaml& yaml) {
  const Yaml text = yaml.is_map() ? yaml.required("event") : yaml;
  const auto parsed = parse_event(text.text());
  if (!parsed) text.fail(parsed.error().message);
  Event event = parsed.value_or({});
  if (event.pmu.empty()) text.fail("an event is written as pmu/term=value,.../ or pmu/alias/");
  event.name = name;
  if (!yaml.is_map()) return event;

  yaml.allow_keys({"event", "boxes", "repeat", "whole_core", "alias_has", "read_with"});
  const std::string boxes =
      yaml["boxes"].choice({"one_per_series", "one_per_machine", "of_the_other_socket"});
  if (boxes == "one_per_series") event.boxes = BoxChoice::kOnePerSeries;
  if (boxes == "one_per_machine") event.boxes = BoxChoice::kOnePerMachine;
  if (boxes == "of_the_other_socket") event.boxes = BoxChoice::kOfTheOtherSocket;
  if (yaml["repeat"]) event.repeat = read_repeat(yaml["repeat"]);
  event.whole_core = yaml["whole_core"].flag();
  event.read_with = yaml["read_with"].choice({"software"});
  if (!event.read_with.empty() && event.pmu != "msr")
    yaml["read_with"].fail("only an event of msr can be read with the software events");
  for (const auto& [term, value] : yaml["alias_has"].entries()) {
    event.alias_has.push_back({term, value.integer()});
  }
  return event;
}

Probe read_probe(const Yaml& yaml) {
  yaml.allow_keys({"clock", "activity", "megahertz"});
  Probe probe{.clock = yaml["clock"].text(), .activity = yaml["activity"].text()};
  if (probe.clock.empty() && probe.activity.empty())
    yaml.fail("a probe needs 'clock' or 'activity'");
  for (const auto& speed : yaml["megahertz"].items()) probe.speeds.push_back(speed.number() * 1e6);
  return probe;
}

Binding read_binding(const Yaml& yaml) {
  Binding binding;
  if (yaml.is_map()) {
    yaml.allow_keys({"formula", "labels", "multiplexes", "unsupported", "fix"});
    if (yaml["unsupported"]) {
      binding.refusal = Error{.reason = Reason::kNotSupported,
                              .message = yaml["unsupported"].text(),
                              .fix = yaml["fix"].text(),
                              .cause = Cause::kRuledOut};
      return binding;
    }
    binding.multiplexes = yaml["multiplexes"].flag();
    for (const auto& [key, value] : yaml["labels"].entries()) binding.labels[key] = value.text();
  }
  const Yaml text = yaml.is_map() ? yaml.required("formula") : yaml;
  const auto formula = parse_formula(text.text());
  if (!formula) text.fail(formula.error().message);
  binding.formula = formula.value_or({});
  return binding;
}

}  // namespace

void read_bindings(const Yaml& file, Bindings& bindings) {
  for (const auto& [name, event] : file["events"].entries()) {
    bindings.events[name] = read_bound_event(name, event);
  }
  for (const auto& [name, probe] : file["probes"].entries())
    bindings.probes[name] = read_probe(probe);
  for (const auto& [name, alternatives] : file["roles"].entries()) {
    auto& role = bindings.roles[name];
    role.clear();
    for (const auto& binding : alternatives.items()) role.push_back(read_binding(binding));
    if (role.empty()) bindings.roles.erase(name);
  }
}

}  // namespace pmu
