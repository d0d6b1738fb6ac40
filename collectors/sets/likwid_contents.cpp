#include "collectors/sets/likwid_contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "collectors/base/text.h"
#include "collectors/sets/likwid_events.h"
#include "collectors/sets/named_contents.h"

namespace pmu {
namespace {

using Op = Formula::Op;

/// One counter of the group, on this machine.
struct Counter {
  LikwidCounter written;
  LikwidPlace place;
  Result<Formula> value = Formula{};  ///< What it is in a formula.
  std::optional<Error> absence;       ///< Its box is one that the machine lacks, so it is 0.
  bool level = false;
};

using Counters = std::vector<const Counter*>;

class GroupTranslator {
 public:
  GroupTranslator(const LikwidNames& names, const EventLookup& lookup, SetContents& contents)
      : names_(names), lookup_(lookup), contents_(contents) {}

  void add_events(const std::vector<LikwidEvent>& lines) {
    Counters all;
    for (const auto& line : lines) {
      const auto is_it = [&](const auto& name) { return to_lower(name) == to_lower(line.name); };
      if (std::ranges::none_of(names_.placeholders, is_it)) all.push_back(&add_counter(line));
    }
    warn_of_boxes_left_out(all, 1);
  }

  void add_metric(const LikwidMetric& metric) {
    Counters used;
    auto formula = translate(metric.formula, used);
    const auto on_a_box = [](const Counter* c) { return c->place.number && !c->absence; };
    const auto absent = std::ranges::find_if(used, [](const Counter* c) { return !!c->absence; });
    if (formula && absent != used.end() && std::ranges::none_of(used, on_a_box)) {
      formula = *(*absent)->absence;
    }
    if (formula) {
      formula = simplify(*std::move(formula));
      warn_of_boxes_left_out(used, 2);
    } else {
      formula = in_context(fmt::format("{}: {:.200}", metric.origin, printable(metric.title)),
                           formula.error());
    }
    contents_.entries.push_back({.title = metric.title,
                                 .name = metric.name,
                                 .unit = metric.unit,
                                 .has_level = std::ranges::any_of(used, &Counter::level),
                                 .formula = std::move(formula)});
  }

 private:
  const Counter& add_counter(const LikwidEvent& line) {
    Counter& counter = counters_.emplace_back(Counter{line.counter});
    const std::string key = fmt::format("{} {}", line.counter.name, line.spelling);
    SetEntry entry{.kind = SetEntry::Kind::kCount,
                   .title = line.spelling,
                   .labels = {{"counter", line.counter.name}}};
    if (const auto counted = count(line, key, counter); !counted) {
      counter.value = in_context(printable(line.counter.name), counted.error());
      entry.formula = in_context(line.origin, counter.value.error());
      contents_.entries.push_back(std::move(entry));
    } else if (!counter.absence) {
      add_event_entries(key, std::move(entry), lookup_, contents_);
    }
    return counter;
  }

  Result<void> count(const LikwidEvent& line, const std::string& key, Counter& counter) {
    const auto place = find_likwid_counter(line.counter.name, names_);
    if (!place) return place.error();
    counter.place = *place;
    const auto event = translate_likwid_event(line, *place, lookup_);
    if (!event) return event.error();
    const auto sites = lookup_.sites(*event);
    if (!sites) {
      // Without any box of the kind it is the driver that is missing, and 0 would be a lie.
      const bool only_this_box = place->number && sites.error().reason == Reason::kNotPresent &&
                                 (place->unit->optional || !boxes_of(*place).empty());
      if (!only_this_box) return sites.error();
      counter.absence = sites.error();
      return {};
    }

    if (const CatalogEvent* entry = vendors_namesake(line, *place->unit, lookup_.catalog())) {
      warn(contents_,
           printable(fmt::format(
               "{} is taken as the vendor's {}; LIKWID gives a few such names another code",
               line.name, entry->event.name)));
    }
    contents_.events[key] = *event;
    counter.level = sites->front().counter.level;
    counter.value = counter.level ? mean_of(key) : Formula::named(key);
    // LIKWID gives energy in joules, and knows nothing of a catalog's scales.
    if (!event->alias.empty()) {
      counter.value = combine(Op::kMultiply, Formula::of(event->scale), *counter.value);
    }
    if (const std::string& whole = place->unit->share_of; !whole.empty()) {
      Event slots = names_.fixed.at(whole).choices.front();
      slots.count_kernel = event->count_kernel;
      contents_.events["all of " + key] = slots;
      counter.value = combine(Op::kDivide, *counter.value, Formula::named("all of " + key));
    }
    return {};
  }

  /// The names of the PMUs that the machine has for a unit, by their boxes' numbers.
  std::map<int, std::string> boxes_of(const LikwidPlace& place) const {
    const LikwidUnit& unit = *place.unit;
    const auto sites = lookup_.sites({.pmu = unit.counters > 0 ? unit.pmu : unit.choices[0].pmu});
    std::map<int, std::string> boxes;
    for (const Site& site : sites.value_or({})) boxes.emplace(site.box->number, site.pmu->name);
    return boxes;
  }

  /// Who names `least` boxes of a unit or more is taken to mean them all.
  void warn_of_boxes_left_out(const Counters& counters, std::size_t least) {
    std::map<std::string, std::pair<const LikwidPlace*, std::set<int>>> named;
    for (const Counter* counter : counters) {
      if (!counter->place.number || !counter->value) continue;
      named[counter->place.key].first = &counter->place;
      named[counter->place.key].second.insert(*counter->place.number);
    }
    for (const auto& [key, use] : named) {
      const auto& [place, numbers] = use;
      if (numbers.size() < least) continue;
      std::vector<std::string> left_out;
      for (const auto& [number, pmu] : boxes_of(*place)) {
        if (!numbers.contains(number)) left_out.push_back(pmu);
      }
      if (left_out.empty()) continue;
      warn(contents_, "the group leaves out units that this machine has: " + join(left_out, ", "));
    }
  }

  Result<const Counter*> find_counter(const std::string& name) {
    const auto wanted = parse_likwid_counter(name);
    if (!wanted) return wanted.error();
    Counters namesakes;
    for (const Counter& counter : counters_) {
      if (counter.written == *wanted) return &counter;
      if (counter.written.name == wanted->name) namesakes.push_back(&counter);
    }
    if (namesakes.size() == 1 && wanted->options.empty()) return namesakes.front();
    // A fixed counter can count only one thing, so the group need not list it.
    const auto fixed = names_.fixed.find(wanted->name);
    if (namesakes.empty() && fixed != names_.fixed.end() && wanted->name.starts_with("FIXC")) {
      const std::string& event = fixed->second.names.front();
      return &add_counter({*wanted, event, event, "a formula"});
    }
    return invalid(fmt::format("'{:.80}' is not in the EVENTSET", printable(name)));
  }

  Result<Formula> translate_name(const std::string& name, Counters& used) {
    const std::string lower = to_lower(name);
    const auto& constants = lookup_.machine().constants;
    if (lower == "time") return Formula::named(std::string{kDurationName});
    if (lower == "inverseclock") {
      return combine(Op::kDivide, Formula::of(1),
                     {.op = Op::kConstant, .name = std::string{kTscRate}});
    }
    if (lower == "true" || lower == "false") return Formula::of(lower == "true" ? 1 : 0);
    if (lower == "num_sockets") return Formula::of(constants.at("num_packages"));
    if (lower == "num_numadomains") return Formula::of(constants.at("num_numa_nodes"));
    const auto counter = find_counter(name);
    if (!counter) return counter.error();
    used.push_back(*counter);
    return (*counter)->value;
  }

  Result<Formula> translate(const Formula& formula, Counters& used) {
    if (formula.op == Op::kName) return translate_name(formula.name, used);
    if (!formula.name.empty()) return invalid("LIKWID has no #constants or functions of an event");
    // It is a power to LIKWID, and our grammar, which is perf's, has it as exclusive or.
    if (formula.op == Op::kXor) return invalid("'^' is not supported; write 1E-6 or 1048576");
    Formula translated{.op = formula.op, .number = formula.number};
    for (const auto& operand : formula.operands) {
      auto part = translate(operand, used);
      if (!part) return part;
      translated.operands.push_back(*std::move(part));
    }
    return translated;
  }

  const LikwidNames& names_;
  const EventLookup& lookup_;
  SetContents& contents_;
  std::deque<Counter> counters_;
};

}  // namespace

void add_likwid_group(const LikwidGroup& group, const LikwidNames& names, const EventLookup& lookup,
                      SetContents& contents) {
  contents.summary = group.summary;
  if (group.needs_smt_off && lookup.machine().constants.at("smt_on") != 0) {
    warn(contents, "the group asks for SMT to be off; it is on, so the events are multiplexed");
  }
  GroupTranslator translator{names, lookup, contents};
  translator.add_events(group.events);
  for (const auto& metric : group.metrics) translator.add_metric(metric);
}

}  // namespace pmu
