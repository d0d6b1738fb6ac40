#include "collectors/formats/platform_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/formats/builtin_files.h"
#include "collectors/formats/embedded.h"

namespace pmu {
namespace {

using Names = std::vector<std::string>;

/// The names of a platform and of the collectors that it is bound to.
struct KnownNames {
  Names collectors;
  Names events;
  Names defined{std::string{kDurationName}};  ///< Events, probes and roles.
  Names used;                                 ///< By a metric, a formula, a probe or a unit.

  void add_uses(const Formula& formula) {
    if (!formula.name.empty() && formula.op != Formula::Op::kConstant) used.push_back(formula.name);
    for (const auto& operand : formula.operands) add_uses(operand);
  }

  void add(const Bindings& bindings) {
    for (const auto& [name, event] : bindings.events) {
      events.push_back(name);
      defined.push_back(name);
    }
    for (const auto& [name, probe] : bindings.probes) {
      defined.push_back(name);
      used.insert(used.end(), {probe.clock, probe.activity});
    }
    for (const auto& [name, alternatives] : bindings.roles) {
      defined.push_back(name);
      for (const auto& binding : alternatives) add_uses(binding.formula);
    }
  }

  void add(const CollectorDefinition& collector) {
    collectors.push_back(collector.name);
    add(collector.bindings);
    for (const auto& metric : collector.metrics) {
      for (const auto& series : metric.series) used.push_back(series.role);
    }
  }
};

/// `fault` has a place for the name.
void require(const Yaml& place, const std::string& name, const Names& names,
             std::string_view fault) {
  if (name.empty() || std::ranges::count(names, name) > 0) return;
  place.fail(fmt::format(fmt::runtime(fault), name) + suggestion(name, names));
}

bool is_label_name(const std::string& name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz_0123456789";
  return !name.empty() && name[0] >= 'a' && name.find_first_not_of(kAllowed) == name.npos &&
         name != "le";
}

void check_binding(const Yaml& place, const Binding& binding, const KnownNames& known) {
  KnownNames own;
  own.add_uses(binding.formula);
  for (const auto& name : own.used) {
    require(place, name, known.defined, "there is no event, probe or role '{}'");
  }
  for (const auto& [label, value] : binding.labels) {
    if (is_label_name(label)) continue;
    place.fail(fmt::format("'{}' cannot be a label: use a-z, 0-9 and _, and not 'le'", label));
  }
}

/// Calls `check` with each key of a section, and what the platform has for it in the end.
template <typename Value, typename Check>
void for_each_in_force(const Yaml& section, const std::map<std::string, Value>& values,
                       const Check& check) {
  for (const auto& [name, place] : section.entries()) {
    if (const auto found = values.find(name); found != values.end()) check(place, found->second);
  }
}

void check_data_file(const Yaml& file, const std::string& folder) {
  Names names;
  for (const auto& embedded : embedded_files()) {
    const auto steps = split(embedded.path, '/');
    if (steps.front() == folder) names.emplace_back(split(steps.back(), '.').front());
  }
  require(file[folder], file[folder].text(), names, "config/" + folder + " has no file '{}'");
}

}  // namespace

Result<void> check_names(const Yaml& file, const Platform& platform) {
  const auto collectors = load_builtin_collectors();
  if (!collectors) return collectors.error();
  KnownNames known;
  known.add(platform.bindings);
  for (const auto& collector : *collectors) known.add(collector);
  for (const auto& [family, unit] : platform.units) known.used.push_back(unit.distinct_by);

  constexpr std::string_view kNoEvent = "there is no event '{}'";
  for_each_in_force(file["roles"], platform.bindings.roles, [&](const Yaml& at, const auto& role) {
    for (const auto& binding : role) check_binding(at, binding, known);
  });
  for_each_in_force(file["probes"], platform.bindings.probes,
                    [&](const Yaml& at, const Probe& probe) {
                      require(at, probe.clock, known.events, kNoEvent);
                      require(at, probe.activity, known.events, kNoEvent);
                    });
  for_each_in_force(file["units"], platform.units, [&](const Yaml& at, const auto& unit) {
    require(at, unit.distinct_by, known.events, kNoEvent);
  });
  for (const auto& [name, reason] : file["off_by_default"].entries()) {
    require(reason, name, known.collectors, "there is no collector '{}'");
    for (const Yaml& role : reason.is_map() ? reason["roles"].items() : std::vector<Yaml>{}) {
      require(role, role.text(), known.defined, "there is no role '{}'");
    }
  }
  check_data_file(file, "registers");
  check_data_file(file, "likwid");

  // A file that others extend may define what only some of them use.
  if (file["name"].text() != platform.name) return file.status();
  for (const char* section : {"roles", "probes", "events"}) {
    for (const auto& [name, value] : file[section].entries()) {
      if (value) require(value, name, known.used, "nothing uses '{}'");
    }
  }
  return file.status();
}

}  // namespace pmu
