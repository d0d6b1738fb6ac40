#include "collectors/formats/metric_record.h"

#include <fmt/core.h>

#include "collectors/base/text.h"
#include "collectors/formats/event_record.h"
#include "collectors/formats/formula_syntax.h"

namespace pmu {
namespace {

using Translations = std::map<std::string, std::string_view>;

const Translations& intel_constants() {
  static const Translations kConstants = {
      {"hyperthreading_on", "#smt_on"},
      {"threads_per_core", "#threads_per_core"},
      {"durationtimeinseconds", "duration_time"},
      {"durationtimeinmilliseconds", "duration_time * 1000"},
      {"system_tsc_freq", "#system_tsc_freq"},
      {"socket_count", "#num_packages"},
      {"cores_per_socket", "#num_cores"},
      {"chas_per_socket", "source_count(uncore_cha@event\\=0@)"},
      {"system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online"}};
  return kConstants;
}

/// What Intel's metrics use and its event files do not have.
const Translations& intel_events() {
  static const Translations kEvents = {
      {"perf_metrics.retiring", "topdown\\-retiring"},
      {"perf_metrics.bad_speculation", "topdown\\-bad\\-spec"},
      {"perf_metrics.frontend_bound", "topdown\\-fe\\-bound"},
      {"perf_metrics.backend_bound", "topdown\\-be\\-bound"},
      {"perf_metrics.heavy_operations", "topdown\\-heavy\\-ops"},
      {"perf_metrics.branch_mispredicts", "topdown\\-br\\-mispredict"},
      {"perf_metrics.fetch_latency", "topdown\\-fetch\\-lat"},
      {"perf_metrics.memory_bound", "topdown\\-mem\\-bound"},
      // The kernel gives joules. The formulas take a count for 61 and for 15.6 microjoules.
      {"freerun_pkg_energy_status", "power@energy\\-pkg@ / 61e-6"},
      {"freerun_dram_energy_status", "power@energy\\-ram@ / 15.6e-6"}};
  return kEvents;
}

Result<Formula> intel_constant(const CatalogMetric& metric, const std::string& written) {
  if (const auto number = parse_double(written)) return Formula::of(*number);
  const std::string name = to_lower(written);
  // The top-down formulas divide this one by the duration: to them it is the ticks, not their rate.
  if (metric.topdown && name == "system_tsc_freq") return Formula::named("TSC");
  const auto known = intel_constants().find(name);
  if (known != intel_constants().end()) return parse_formula(known->second);
  return Error{Reason::kNotSupported, fmt::format("unknown name '{:.80}'", printable(written))};
}

Result<Formula> intel_event(std::string name) {
  const std::string lower = to_lower(name);
  const auto known = intel_events().find(lower);
  if (known != intel_events().end()) return parse_formula(known->second);
  constexpr std::string_view kWithTopdown = ":perf_metrics";
  if (lower.ends_with(kWithTopdown)) name.resize(name.size() - kWithTopdown.size());
  return Formula::named(std::move(name));
}

Result<Formula> intel_name(const CatalogMetric& metric, const std::string& written) {
  std::string alias = to_lower(written);
  const bool first_box = alias.ends_with("[0]");
  if (first_box) alias.resize(alias.size() - 3);
  if (const auto event = metric.event_aliases.find(alias); event != metric.event_aliases.end()) {
    return intel_event(event->second + (first_box ? ":one_unit" : ""));
  }
  const auto constant = metric.constant_aliases.find(alias);
  return intel_constant(metric,
                        constant == metric.constant_aliases.end() ? written : constant->second);
}

Result<void> translate(const CatalogMetric& metric, Formula& formula) {
  if (formula.op == Formula::Op::kName) {
    auto meaning = intel_name(metric, formula.name);
    if (!meaning) return meaning.error();
    formula = std::move(*meaning);
    return {};
  }
  for (auto& operand : formula.operands) {
    if (auto done = translate(metric, operand); !done) return done;
  }
  return {};
}

}  // namespace

CatalogMetric read_metric_record(const JsonRecord& record, std::string_view core_pmu) {
  CatalogMetric metric{.name = std::string{record["MetricName"]},
                       .description = std::string{record["BriefDescription"]},
                       .pmu = std::string{core_pmu},
                       .expression = std::string{record["MetricExpr"]}};
  if (const std::string unit = to_lower(record["Unit"]); unit.starts_with("cpu_"))
    metric.pmu = unit;
  for (const auto group : split(record["MetricGroup"], ';')) {
    if (!group.empty()) metric.groups.emplace_back(group);
  }
  metric.topdown =
      to_lower(metric.name).starts_with("tma_") || to_lower(record["Category"]) == "tma";

  if (metric.expression.empty()) {
    metric.intel_dialect = true;
    metric.expression = record["Formula"];
    metric.unit = record["UnitOfMeasure"];
    metric.event_aliases = record.events;
    metric.constant_aliases = record.constants;
    metric.threshold = record["Threshold"];
    metric.parent = record["ParentCategory"];
    // Intel's other top-down metrics have a level too, and are no part of the tree.
    if (record["LegacyName"].ends_with("(%)") && metric.topdown) metric.level = record["Level"];
    if (metric.expression.empty()) metric.fault = invalid("it has no MetricExpr and no Formula");
  } else if (const auto scale = parse_scale_unit(record["ScaleUnit"])) {
    metric.threshold = record["MetricThreshold"];
    metric.scale = scale->scale;
    metric.unit = scale->unit;
  } else {
    metric.fault = scale.error();
  }
  return metric;
}

Result<Formula> threshold_of(const CatalogMetric& metric) {
  if (!metric.intel_dialect) return parse_formula(metric.threshold);
  std::string text;
  std::string aliases;
  (void)read_json_records("[" + metric.threshold + "]", metric.origin, [&](const JsonRecord& own) {
    text = own["Formula"];
    aliases = own["ThresholdMetrics"];
  });
  auto formula = parse_formula(text);
  if (!formula) return formula;
  (void)read_json_records(aliases, metric.origin, [&](const JsonRecord& alias) {
    // It gives "metric_TMA_..Memory_Bound(%)" for Memory_Bound.
    std::string_view name = alias["Value"];
    if (name.starts_with("metric_TMA_")) name.remove_prefix(std::string_view{"metric_TMA_"}.size());
    name.remove_prefix(std::min(name.find_first_not_of('.'), name.size()));
    *formula = replace(*formula, Formula::named(std::string{alias["Alias"]}),
                       Formula::named(std::string{name.substr(0, name.find('('))}));
  });
  return formula;
}

Result<Formula> formula_of(const CatalogMetric& metric) {
  auto formula = metric.fault ? *metric.fault : parse_formula(metric.expression);
  if (formula && metric.intel_dialect) {
    if (const auto done = translate(metric, *formula); !done) formula = done.error();
  }
  if (formula) return formula;
  return in_context(fmt::format("{}: metric {:.200}", metric.origin, printable(metric.name)),
                    formula.error());
}

}  // namespace pmu
