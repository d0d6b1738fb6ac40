#include "collectors/plan/resolver.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/plan/driver_rules.h"

namespace pmu {
namespace {

using Op = Formula::Op;

std::size_t size_of(const Formula& formula) {
  std::size_t size = 1;
  for (const auto& operand : formula.operands) size += size_of(operand);
  return size;
}

Error unbound() {
  return {.reason = Reason::kNotSupported,
          .message = "no event for it is known on this processor",
          .cause = Cause::kNoEvent};
}

/// Why the sum over an event's sites would not be what a built-in metric says that it is.
std::optional<Error> why_misleading(const Event& event, const Site& site) {
  if (!selects_no_state(site.counter.encoding, *site.pmu)) return site.pmu->partial;
  return Error{Reason::kInvalid,
               fmt::format("{} selects no line state, so it would count nothing", event.name),
               "give it the term filter_state"};
}

}  // namespace

Resolver::Resolver(const Bindings& bindings, const Machine& machine, ResolverOptions options)
    : bindings_(bindings), machine_(machine), options_(std::move(options)) {}

const Result<Resolved>& Resolver::role(const std::string& name, int depth) {
  // While a role is being resolved, this is what a use of it finds.
  const auto [entry, fresh] =
      roles_.try_emplace(name, invalid(fmt::format("'{}' is defined in terms of itself", name)));
  if (!fresh) return entry->second;

  if (const auto found = bindings_.roles.find(name); found != bindings_.roles.end()) {
    entry->second = choose(found->second, depth);
  } else {
    entry->second = unbound();
  }
  return entry->second;
}

Result<Resolved> Resolver::choose(const std::vector<Binding>& bindings, int depth) {
  std::optional<Resolved> second_best;
  int its_merit = -1;
  std::optional<Error> error;
  for (const auto& binding : bindings) {
    auto resolved = bind(binding, depth);
    if (resolved) {
      const int merit = (has_wanted_labels(resolved->formula) ? 2 : 0) +
                        (can_be_replayed(resolved->formula) ? 1 : 0);
      if (merit == 3) return resolved;
      if (merit > its_merit) second_best = *std::move(resolved);
      its_merit = std::max(its_merit, merit);
      continue;
    }
    // The most telling error is one that is more than an absence, or else one with a fix.
    const auto rank = [](const Error& each) {
      return std::pair{each.reason != Reason::kNotPresent, !each.fix.empty()};
    };
    if (!error || rank(resolved.error()) > rank(*error)) error = resolved.error();
  }
  if (second_best) return *std::move(second_best);
  return error.value_or(invalid("a role has no formula"));
}

Result<Resolved> Resolver::bind(const Binding& binding, int depth) {
  if (binding.refusal) return *binding.refusal;
  auto formula = expand(binding.formula, depth);
  if (!formula) return formula.error();
  Resolved resolved{simplify(*std::move(formula)), binding.labels};
  if (resolved.formula.op == Op::kNumber && std::isnan(resolved.formula.number)) {
    return Error{Reason::kNotPresent, "this machine does not have it"};
  }
  if (binding.multiplexes && !options_.multiplex) {
    return Error{
        Reason::kDisabled, "its events would be multiplexed with those of the defaults",
        fmt::format("to have it anyway, set `collectors.{}.multiplex: true`", options_.collector),
        0, Cause::kNeedsSwitch};
  }

  const auto names = names_in(resolved.formula);
  const auto has_boxes = [&](const std::string& name) {
    return name != kDurationName && !input(name).sites.empty();
  };
  const auto lacking = std::ranges::find_if(
      names, [&](const std::string& name) { return name != kDurationName && !has_boxes(name); });
  if (lacking != names.end() && std::ranges::none_of(names, has_boxes)) {
    return find_sites(bindings_.events.at(*lacking), machine_, options_.backend).error();
  }
  return resolved;
}

Result<Formula> Resolver::expand(const Formula& formula, int depth) {
  if (depth > kDepthLimit) {
    return invalid(fmt::format("the formula is nested deeper than the limit of {}", kDepthLimit));
  }
  if (formula.op == Op::kName) return expand_name(formula.name, depth);
  if (formula.op == Op::kConstant) return expand_constant(formula.name);
  if (formula.op == Op::kSourceCount) return expand_box_count(formula.name);
  if (formula.op == Op::kHasEvent) {
    const auto& found = find_input(formula.name);
    return Formula::of(found && !found->sites.empty() ? 1 : 0);
  }

  Formula expanded{.op = formula.op, .number = formula.number};
  for (const auto& operand : formula.operands) {
    auto part = expand(operand, depth + 1);
    if (!part) return part;
    if (formula.op == Op::kIf && expanded.operands.empty()) {
      // The events of a branch that is never taken need not exist.
      *part = simplify(std::move(*part));
      if (part->op == Op::kNumber && !std::isnan(part->number)) {
        return expand(formula.operands[part->number != 0 ? 1 : 2], depth + 1);
      }
    }
    expanded.operands.push_back(*std::move(part));
  }
  if (size_of(expanded) > kSizeLimit) {
    return invalid(
        fmt::format("written out, the formula is over the limit of {} terms", kSizeLimit));
  }
  return expanded;
}

Result<Formula> Resolver::expand_name(const std::string& name, int depth) {
  if (name == kDurationName) return Formula::named(name);
  if (bindings_.events.contains(name) || bindings_.probes.contains(name)) {
    const auto& found = find_input(name);
    if (!found) return found.error();
    return Formula::named(name);
  }
  const auto& resolved = role(name, depth + 1);
  if (!resolved) return resolved.error();
  return resolved->formula;
}

Result<Formula> Resolver::expand_constant(const std::string& name) const {
  for (const auto* constants : {&options_.constants, &machine_.constants}) {
    if (const auto found = constants->find(name); found != constants->end()) {
      return Formula::of(found->second);
    }
  }
  return Error{Reason::kNotPresent, fmt::format("#{} is not known for this machine", name)};
}

Result<Formula> Resolver::expand_box_count(const std::string& event) {
  const auto& counted = find_input(event);
  if (!counted) return counted.error();
  if (counted->sites.empty()) return Formula::of(0);
  Input count = *counted;
  count.kind = Input::Kind::kBoxCount;
  const std::string name = fmt::format("source_count({})", event);
  inputs_.try_emplace(name, std::move(count));
  return Formula::named(name);
}

const Result<Input>& Resolver::find_input(const std::string& name) {
  if (const auto known = inputs_.find(name); known != inputs_.end()) return known->second;
  const auto probe = bindings_.probes.find(name);
  return inputs_
      .emplace(name,
               probe != bindings_.probes.end() ? probe_input(probe->second) : event_input(name))
      .first->second;
}

Result<Input> Resolver::event_input(const std::string& name) const {
  const auto found = bindings_.events.find(name);
  if (found == bindings_.events.end()) {
    return Error{Reason::kNotSupported,
                 fmt::format("no event {} is known on this processor", name)};
  }
  const Event& event = found->second;
  auto sites = find_sites(event, machine_, options_.backend);
  if (!sites && (!event.zero_if_absent || sites.error().reason != Reason::kNotPresent)) {
    return sites.error();
  }
  if (sites && !options_.users_events) {
    if (const auto why = why_misleading(event, sites->front())) return *why;
  }
  return Input{.sites = sites ? *std::move(sites) : std::vector<Site>{},
               .isolated = find_isolated(event, machine_, options_.backend),
               .one_per_series = event.boxes == BoxChoice::kOnePerSeries,
               .zero_if_absent = event.zero_if_absent};
}

Result<Input> Resolver::probe_input(const Probe& probe) const {
  auto input = event_input(probe.clock.empty() ? probe.activity : probe.clock);
  if (!input) return input;
  if (input->sites.empty()) return Error{Reason::kNotPresent, "there is no unit to probe"};
  if (!options_.may_probe && empty_source(input->sites.front()).programmable) {
    return Error{
        Reason::kDisabled, "measuring it would write to registers, as nothing else here does",
        "give the figure in the configuration, or enable a collector that programs counters", 0,
        Cause::kNeedsSwitch};
  }
  input->kind = Input::Kind::kProbe;
  input->probe = &probe;
  if (probe.clock.empty() || probe.activity.empty()) return input;

  auto activity = event_input(probe.activity);
  if (!activity) return activity;
  if (!std::ranges::equal(input->sites, activity->sites, {}, &Site::box, &Site::box)) {
    return invalid(fmt::format("{} and {} are not on the same units", probe.clock, probe.activity));
  }
  input->activity = std::move(activity->sites);
  return input;
}

/// A recording has the events that its release chose, which may not be today's first choice.
bool Resolver::can_be_replayed(const Formula& formula) const {
  return machine_.recorded_counters.empty() ||
         std::ranges::all_of(names_in(formula), [&](const std::string& name) {
           return name == kDurationName || input(name).kind != Input::Kind::kEvent ||
                  input(name).sites.empty() ||
                  machine_.recorded_counters.contains(input(name).sites.front().counter.key());
         });
}

bool Resolver::has_wanted_labels(const Formula& formula) const {
  for (const auto& name : names_in(formula)) {
    if (name == kDurationName || input(name).sites.empty()) continue;
    const Labels& labels = input(name).sites.front().labels;
    const auto has = [&](const std::string& key) { return labels.contains(key); };
    if (!std::ranges::all_of(options_.wanted_labels, has)) return false;
  }
  return true;
}

}  // namespace pmu
