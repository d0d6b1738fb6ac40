#include "collectors/sets/metric_expansion.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/base/text.h"
#include "collectors/formats/mapfile.h"
#include "collectors/formats/metric_record.h"

namespace pmu {
namespace {

using Op = Formula::Op;

constexpr std::size_t kUnknownNameLimit = 8;

/// The event in "EVENT:retire_latency" or "EVENT:R"; empty for any other name.
std::string_view latency_of(std::string_view name) {
  for (const std::string_view suffix : {":retire_latency", ":R"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return {};
}

bool is_tsc(std::string_view name) { return name == "TSC" || name == "msr/tsc/"; }

using Factors = MetricExpansion::Factors;

/// A product of more factors than this is left as it is, which keeps the search linear.
constexpr std::size_t kFactorLimit = 8;

void collect_factors(const Formula& formula, bool divides, Factors& factors,
                     std::size_t depth = 0) {
  if ((formula.op != Op::kMultiply && formula.op != Op::kDivide) || depth == kFactorLimit ||
      factors.size() >= kFactorLimit) {
    factors.emplace_back(&formula, divides);
    return;
  }
  collect_factors(formula.operands[0], divides, factors, depth + 1);
  collect_factors(formula.operands[1], divides != (formula.op == Op::kDivide), factors, depth + 1);
}

bool is_sleep_state(const Formula& formula) {
  return formula.op == Op::kName && formula.name.starts_with("cstate_");
}

bool is_residency(const Factors& factors) {
  const auto is_state = [](const auto& each) {
    return !each.second && is_sleep_state(*each.first);
  };
  const auto is_ticks = [](const auto& each) { return each.second && is_tsc(each.first->name); };
  return std::ranges::count_if(factors, is_state) == 1 &&
         std::ranges::count_if(factors, is_ticks) == 1;
}

/// Elsewhere the time stamp counter stands for the ticks of all CPUs. Linux's files spell both
/// alike, so only what the metric says that it is can tell them apart.
bool means_one_cpus_ticks(const CatalogMetric& metric) {
  if (metric.intel_dialect) return metric.topdown;
  const std::string name = to_lower(metric.name);
  return name.ends_with("frequency") || name.ends_with("cpus_utilized");
}

}  // namespace

Result<Formula> MetricExpansion::expand(const CatalogMetric& metric) {
  size_ = 0;
  unknown_.clear();
  auto formula = expand_metric(metric, {});
  if (unknown_.size() == 1) {
    formula = lookup_.find(unknown_[0]).error();
  } else if (!unknown_.empty()) {
    formula = invalid("no catalog has the events " + join(unknown_, " and "))
                  .with_cause(Cause::kUnknownEvent);
  }
  if (formula) return simplify(*std::move(formula));
  return in_context(printable(metric.name), formula.error());
}

Result<Formula> MetricExpansion::expand_metric(const CatalogMetric& metric, Place place) {
  if (std::ranges::count(chain_, &metric) > 0) {
    std::vector<std::string> names;
    for (const CatalogMetric* link : chain_) names.push_back(link->name);
    return invalid(printable(fmt::format("{}: metrics use one another in a cycle: {} -> {}",
                                         metric.origin, join(names, " -> "), metric.name)));
  }
  if (chain_.size() == kChainLimit) {
    return invalid(fmt::format("metrics use one another more than {} deep", kChainLimit));
  }
  auto parsed = parsed_.find(&metric);
  if (parsed == parsed_.end()) parsed = parsed_.emplace(&metric, formula_of(metric)).first;
  if (!parsed->second) return parsed->second;

  chain_.push_back(&metric);
  auto formula = expand(*parsed->second, place);
  chain_.pop_back();
  return formula;
}

Result<Formula> MetricExpansion::expand(const Formula& formula, Place place) {
  if (++size_ > kSizeLimit) {
    return invalid(fmt::format("written out, it is over the limit of {} terms", kSizeLimit));
  }
  if (place.depth > kDepthLimit) {
    return invalid(fmt::format("written out, it is nested more than {} deep", kDepthLimit));
  }
  if (formula.op == Op::kName) return expand_name(formula.name, place);
  if (formula.op == Op::kConstant) return expand_constant(formula.name, place);
  if (formula.op == Op::kHasEvent) {
    const auto event = find_event(formula.name);
    return Formula::of(event && lookup_.sites(*event) ? 1 : 0);
  }
  if (formula.op == Op::kSourceCount) {
    auto event = expand_event(formula.name);
    if (event && event->op == Op::kName) event->op = Op::kSourceCount;
    return event;
  }
  if (formula.op == Op::kMultiply || formula.op == Op::kDivide) {
    Factors factors;
    collect_factors(formula, false, factors);
    if (is_residency(factors)) return expand_residency(factors, place);
  }

  Formula expanded{.op = formula.op, .number = formula.number};
  for (const auto& operand : formula.operands) {
    const bool is_condition = formula.op == Op::kIf && expanded.operands.empty();
    auto part = expand(operand, {place.depth + 1, place.in_condition || is_condition});
    if (!part) return part;
    if (is_condition) {
      // The events of a branch that is never taken need not exist.
      *part = simplify(std::move(*part));
      if (part->op == Op::kNumber && !std::isnan(part->number)) {
        return expand(formula.operands[part->number != 0 ? 1 : 2], place.deeper());
      }
    }
    expanded.operands.push_back(*std::move(part));
  }
  return expanded;
}

/// "residency / TSC" is meant for one core or package. Summed as it is written, it would divide
/// each package's time by that of all its CPUs. A number of cores or CPUs among the factors is the
/// author's own correction for that, so it goes.
Result<Formula> MetricExpansion::expand_residency(const Factors& factors, Place place) {
  Formula product = Formula::of(1);
  for (const auto& [factor, divides] : factors) {
    const std::string& name = factor->name;
    if (factor->op == Op::kConstant &&
        (name == "num_cores" || name == "threads_per_core" || name.starts_with("num_cpus"))) {
      continue;
    }
    const bool is_state = is_sleep_state(*factor);
    if (is_state && !lookup_.find(name))
      return Error{Reason::kNotPresent, "the kernel shows no " + name};
    Result<Formula> value = is_state       ? expand_event(name)
                            : is_tsc(name) ? one_cpus_ticks(contents_)
                                           : expand(*factor, place.deeper());
    if (!value) return value;
    product = combine(divides ? Op::kDivide : Op::kMultiply, std::move(product),
                      is_state ? mean_of(value->name) : *std::move(value));
  }
  return product;
}

const CatalogMetric* MetricExpansion::find_metric(const std::string& name) const {
  const CatalogMetric& user = *chain_.back();
  if (user.intel_dialect) return nullptr;
  const auto metrics = lookup_.catalog().find_metrics(name);
  if (metrics.empty()) return nullptr;
  const auto own = std::ranges::find(metrics, user.pmu, &CatalogMetric::pmu);
  const CatalogMetric* metric = own == metrics.end() ? metrics.front() : *own;
  // A record that is both may use its own name for the event.
  return metric == &user && find_event(name) ? nullptr : metric;
}

Result<Event> MetricExpansion::find_event(const std::string& name) const {
  const auto events = lookup_.find(name);
  if (!events) return events.error();
  const std::string& core = chain_.back()->pmu;
  const auto own = std::ranges::find(*events, core, &Event::pmu);
  Event event = own == events->end() ? events->front() : *own;
  if (event.pmu == "cpu") event.pmu = core;
  return event;
}

Result<Formula> MetricExpansion::expand_name(const std::string& name, Place place) {
  if (to_lower(name) == kDurationName) return Formula::named(std::string{kDurationName});
  if (is_tsc(name) && means_one_cpus_ticks(*chain_.back())) return one_cpus_ticks(contents_);
  if (const auto event = latency_of(name); !event.empty()) {
    if (const auto cycles = lookup_.catalog().latency(event)) return Formula::of(*cycles);
    return Error{Reason::kNotSupported,
                 fmt::format("the retire latency of {} needs sampling, and no catalog states it",
                             printable(event))};
  }
  if (const CatalogMetric* metric = find_metric(name))
    return expand_metric(*metric, place.deeper());
  auto count = expand_event(name);
  if (!count || !chain_.back()->intel_dialect || !contents_.events.contains(count->name))
    return count;
  // Intel's tools feed a formula what perf prints, which has the kernel's scale applied. perf's own
  // metrics take the plain count.
  const Event& event = contents_.events.at(count->name);
  if (event.alias.empty() || event.scale == 1) return count;
  return combine(Op::kMultiply, Formula::of(event.scale), *std::move(count));
}

Result<Formula> MetricExpansion::expand_event(const std::string& name) {
  const std::string key = chain_.back()->pmu == "cpu" ? name : chain_.back()->pmu + " " + name;
  if (contents_.events.contains(key) || std::ranges::count(unknown_, name) > 0) {
    return Formula::named(key);
  }
  auto event = find_event(name);
  if (event) {
    contents_.events.emplace(key, *std::move(event));
  } else if (event.error().cause == Cause::kUnknownEvent && unknown_.size() < kUnknownNameLimit) {
    unknown_.push_back(name);
  } else {
    return event.error();
  }
  return Formula::named(key);
}

Result<Formula> MetricExpansion::expand_constant(const std::string& name, Place place) {
  const Machine& machine = lookup_.machine();
  const auto known = [&](const std::string& key) { return machine.constants.at(key); };
  if (name == kTscRate) return Formula{.op = Op::kConstant, .name = name};
  // Events that count for a whole core are never split between its threads.
  if (name == "core_wide") return Formula::of(1);
  if (name == "threads_per_core") {
    return Formula::of(std::ceil(known("num_cpus_online") / known("num_cores")));
  }
  if (name.starts_with("cpuid=")) {
    const auto matches = matches_processor(name.substr(name.find('=') + 1), machine.processor);
    if (!matches) return matches.error();
    return Formula::of(*matches ? 1 : 0);
  }
  if (!place.in_condition) {
    if (name == "num_packages" || name == "num_dies") return Formula::of(1);
    if (name == "num_cores") return Formula::of(known("num_cores") / known("num_dies"));
    if (name == "num_cpus" || name == "num_cpus_online") {
      return expand({.op = Op::kSourceCount, .name = "cpu-clock"}, place);
    }
  }
  if (machine.constants.contains(name)) return Formula::of(known(name));
  return Error{Reason::kNotSupported, fmt::format("#{:.80} is not known for this machine", name)};
}

}  // namespace pmu
