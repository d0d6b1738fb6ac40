#include "collectors/sets/set_definition.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/sets/base_units.h"
#include "collectors/sets/shape.h"

namespace pmu {
namespace {

using Kind = SetEntry::Kind;
using Op = Formula::Op;

constexpr std::size_t kNameLimit = 160;
constexpr std::size_t kHelpLimit = 1000;

Formula duration() { return Formula::named(std::string{kDurationName}); }

/// Turns entries into the series of one collector.
class Builder {
 public:
  Builder(const std::string& name, SetContents& contents) : contents_(contents) {
    definition_.name = name;
    definition_.help =
        contents.summary.empty() ? "A set of the user's own." : printable(contents.summary);
    // A set was asked for, so it is the last to lose its descriptors.
    definition_.priority = 1000;
    definition_.has_users_events = true;
    definition_.granularities = {
        {"socket", {}},
        {"numa_node", {"numa_node"}},
        {"cpu", {"numa_node", "core", "cpu"}},
        {"box", {"numa_node", "core", "cpu", "controller", "channel", "link", "stack", "device"}},
        {"cgroup", {"cgroup"}}};
    definition_.default_granularity = "socket";
  }

  /// Adds a series to the family of that name, unless it is there.
  void add(MetricDefinition family, Labels labels, const Result<Formula>& formula) {
    const auto [place, fresh] = places_.try_emplace(family.name, definition_.metrics.size());
    if (fresh) {
      family.by = {"core_type"};
      definition_.metrics.push_back(std::move(family));
    }
    if (!seen_.emplace(place->second, labels, core_of(formula)).second) return;

    const std::string role = fmt::format("#{}", definition_.bindings.roles.size());
    definition_.bindings.roles[role] = {formula ? Binding{.formula = countable(*formula)}
                                                : Binding{.refusal = formula.error()}};
    definition_.metrics[place->second].series.push_back({role, std::move(labels)});
  }

  /// The kind of core that a formula is for, on a processor that has several.
  std::string core_of(const Result<Formula>& formula) const {
    for (const auto& name : formula ? names_in(*formula) : std::vector<std::string>{}) {
      const auto event = contents_.events.find(name);
      if (event != contents_.events.end() && event->second.pmu.starts_with("cpu_")) {
        return event->second.pmu;
      }
    }
    return "";
  }

  CollectorDefinition finish() {
    definition_.bindings.events = std::move(contents_.events);
    definition_.warnings = std::move(contents_.warnings);
    return std::move(definition_);
  }

 private:
  Formula countable(const Formula& formula) {
    Formula whole = replace(formula, {.op = Op::kConstant, .name = std::string{kTscRate}},
                            combine(Op::kDivide, one_cpus_ticks(contents_), duration()));
    if (names_in(whole) != std::vector{duration().name}) return whole;
    // A series takes the time from its counters, so the bare time needs one.
    const auto clock = std::ranges::find_if(contents_.entries, [](const SetEntry& entry) {
      return entry.kind == Kind::kCount && entry.formula;
    });
    return combine(
        Op::kAdd, std::move(whole),
        combine(Op::kMultiply, Formula::of(0),
                clock == contents_.entries.end() ? one_cpus_ticks(contents_) : *clock->formula));
  }

  SetContents& contents_;
  CollectorDefinition definition_;
  std::map<std::string, std::size_t> places_;
  std::set<std::tuple<std::size_t, Labels, std::string>> seen_;
};

Result<Formula> times(double factor, Result<Formula> formula) {
  if (!formula || factor == 1) return formula;
  return simplify(combine(Op::kMultiply, Formula::of(factor), *std::move(formula)));
}

/// Prometheus keeps these endings for counters, histograms and summaries.
bool has_reserved_ending(std::string_view name) {
  return name.ends_with("_total") || name.ends_with("_count") || name.ends_with("_sum") ||
         name.ends_with("_bucket");
}

std::string family_name(const std::string& stem, const std::string& unit, bool counter) {
  std::string name = stem;
  if (!unit.empty() && !name.ends_with("_" + unit)) name += "_" + unit;
  if (counter) return name.ends_with("_total") ? name : name + "_total";
  return has_reserved_ending(name) ? name + "_value" : name;
}

/// The daemon's own families are of no collector, so a set keeps clear of how their names start.
std::string stem_of(const std::string& set, const std::string& name) {
  const std::string part = name_part(name);
  const std::string stem =
      name_part(fmt::format("{}_{}", set, part.empty() ? "metric" : part).substr(0, kNameLimit));
  const bool is_reserved = stem.starts_with("collector_") || stem.starts_with("exporter_") ||
                           stem.starts_with("processor_") || stem.starts_with("events_");
  return (is_reserved ? "pmu_set_" : "pmu_") + stem;
}

std::string help_for(const SetEntry& entry, Shape shape) {
  std::string help = fmt::format("{:.200}, in base units", entry.title);
  if (shape == Shape::kRate) help = "Its rate is " + help;
  if (shape == Shape::kOther) help += ", over the latest interval";
  return printable(fmt::format("{}. {}", help, entry.description).substr(0, kHelpLimit));
}

/// Gives each formula a family of its own, though their titles may come to the same name.
class FamilyNames {
 public:
  FamilyNames(const std::string& set, std::set<std::string>& taken) : set_(set), taken_(taken) {}

  /// The entries of one event on several boxes, or of one metric on several kinds of core, share.
  std::string of(const SetEntry& entry, const std::string& core, const std::string& unit,
                 bool counter) {
    const std::string stem = stem_of(set_, entry.name);
    for (int turn = 1;; ++turn) {
      auto name = family_name(turn == 1 ? stem : fmt::format("{}_{}", stem, turn),
                              unit.substr(0, kNameLimit), counter);
      if (taken_.insert(name).second) titles_[name] = entry.title;
      const auto title = titles_.find(name);
      if (title == titles_.end() || title->second != entry.title) continue;
      const bool is_event = entry.kind == Kind::kScaled || entry.named;
      if (members_.emplace(name, entry.labels, core).second || is_event) return name;
    }
  }

 private:
  const std::string& set_;
  std::set<std::string>& taken_;
  std::map<std::string, std::string> titles_;
  std::set<std::tuple<std::string, Labels, std::string>> members_;
};

}  // namespace

CollectorDefinition define_exported(const std::string& name, SetContents contents,
                                    std::set<std::string>& taken) {
  Builder builder{name, contents};
  FamilyNames names{name, taken};
  for (const SetEntry& entry : contents.entries) {
    Labels labels = entry.labels;
    labels["set"] = name;
    if (entry.kind == Kind::kCount || entry.kind == Kind::kInput) {
      labels["event"] = entry.title;
      builder.add({"pmu_events_total", "The plain count of an event in a set of the user's own."},
                  std::move(labels), entry.formula);
      continue;
    }

    const Shape shape =
        entry.formula && !entry.has_level ? shape_of(*entry.formula) : Shape::kOther;
    const bool counter = shape != Shape::kOther;
    const BaseUnit unit = base_unit(entry.unit, entry.scale);
    auto formula = entry.formula;
    if (shape == Shape::kSum || shape == Shape::kRate) {
      formula = simplify(replace(*std::move(formula), duration(), Formula::of(1)));
    }
    builder.add(
        {names.of(entry, builder.core_of(formula), counter ? unit.total : unit.level, counter),
         std::string{trim(help_for(entry, shape))},
         counter ? MetricType::kCounter : MetricType::kGauge},
        std::move(labels), times(unit.factor, formula));
  }
  return builder.finish();
}

CollectorDefinition define_shown(const std::string& name, SetContents contents) {
  Builder builder{name, contents};
  std::map<std::tuple<std::string, Labels, std::string>, int> uses;
  for (const SetEntry& entry : contents.entries) {
    if (entry.kind == Kind::kInput || entry.kind == Kind::kScaled) continue;
    const bool is_count = entry.kind == Kind::kCount;
    // A group may give two metrics one title.
    const int use = ++uses[{entry.title, entry.labels, builder.core_of(entry.formula)}];
    if (use > 1 && entry.named) continue;
    builder.add({.name = use == 1 ? entry.title : fmt::format("{} ({})", entry.title, use),
                 .type = MetricType::kGauge,
                 .unit = is_count || entry.title != entry.name ? "" : entry.unit},
                entry.labels, times(is_count ? 1 : entry.scale, entry.formula));
  }
  return builder.finish();
}

}  // namespace pmu
