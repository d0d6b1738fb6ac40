#include "daemon/commands/stat_meter.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/sets/set_definition.h"
#include "collectors/sets/sets.h"

namespace pmu {
namespace {

using Definitions = std::vector<CollectorDefinition>;

/// Makes each counter its rate, and each histogram its sample, over the interval.
void show_as_rates(CollectorDefinition& collector, RowStyles& styles) {
  constexpr std::string_view kTotal = "_total";
  std::erase_if(collector.metrics, [](const auto& metric) {
    return metric.lists_pci_devices || metric.names_workloads;
  });
  for (auto& metric : collector.metrics) {
    metric.buckets.clear();
    if (std::exchange(metric.type, MetricType::kGauge) != MetricType::kCounter) {
      styles[metric.name] = style_of(metric, false);
      continue;
    }
    if (metric.name.ends_with(kTotal)) metric.name.resize(metric.name.size() - kTotal.size());
    metric.name += "_per_second";
    styles[metric.name] = style_of(metric, true);
    for (auto& series : metric.series) {
      const Formula rate = combine(Formula::Op::kDivide, Formula::named(series.role),
                                   Formula::named(std::string{kDurationName}));
      series.role += " per second";
      collector.bindings.roles[series.role] = {{.formula = rate}};
    }
  }
}

Result<Definitions> define_configured(const Survey& survey, const Settings& settings,
                                      RowStyles& styles) {
  auto definitions = Surveyor::define(survey, settings);
  if (!definitions) return definitions;
  for (auto& definition : *definitions) show_as_rates(definition, styles);
  return definitions;
}

/// Hardware that is missing only leaves a gap. A wrong name stops the command, as it does perf, and
/// so does a group of which no event can be counted.
Result<void> check_refusals(const SetContents& contents) {
  std::vector<std::string> causes;
  bool counts = false;
  for (const auto& entry : contents.entries) {
    if (entry.formula) {
      counts |= entry.kind != SetEntry::Kind::kFormula || entry.has_level || entry.named;
    } else if (entry.named && entry.formula.error().reason != Reason::kNotPresent) {
      return entry.formula.error();
    } else if (const auto cause = describe(entry.formula.error());
               causes.size() < 4 && std::ranges::count(causes, cause) == 0) {
      causes.push_back(cause);
    }
  }
  if (counts || causes.empty()) return {};
  return invalid(join(causes, "; "));
}

Result<Definitions> define_chosen(const Survey& survey, const StatOptions& options,
                                  Settings& settings, RowStyles& styles) {
  std::vector<SetSettings> sets;
  if (!options.events.empty() || !options.metrics.empty()) {
    sets.push_back({.events = options.events, .metrics = options.metrics});
  }
  for (const auto& group : options.groups) sets.push_back({.likwid_group = group});

  auto catalog = load_catalogs(settings.catalogs, survey.machine.processor);
  if (!catalog) return catalog.error();
  Definitions definitions;
  for (const auto& set : sets) {
    auto contents = resolve_set(set, settings, survey.machine, survey.platform, *catalog);
    if (!contents) return contents.error();
    if (const auto fine = check_refusals(*contents); !fine) return fine.error();
    for (auto& entry : contents->entries) {
      if (options.groups.size() > 1 && !set.likwid_group.empty()) {
        entry.labels["group"] = set.likwid_group;
      }
    }
    add_styles(*contents, *catalog, styles);
    const std::string name = fmt::format("stat {}", definitions.size());
    settings.collectors[name].enabled = true;
    definitions.push_back(define_shown(name, *std::move(contents)));
  }
  return definitions;
}

bool names_what_to_count(const StatOptions& options) {
  return !options.events.empty() || !options.metrics.empty() || !options.groups.empty();
}

}  // namespace

Result<Plan> StatMeter::plan(Surveyor& surveyor, Settings settings, const StatOptions& options,
                             RowStyles& styles) {
  auto survey = surveyor.survey(settings);
  if (!survey) return survey.error();
  const auto definitions = names_what_to_count(options)
                               ? define_chosen(*survey, options, settings, styles)
                               : define_configured(*survey, settings, styles);
  if (!definitions) return definitions.error();
  for (const auto& definition : *definitions) {
    if (definition.workloads != WorkloadKind::kNone) continue;
    if (!definition.granularities.contains(options.granularity)) continue;
    settings.collectors[definition.name].granularity = options.granularity;
  }

  Plan plan = surveyor.plan(*survey, *definitions, settings);
  // However short an interval is, it gets its values.
  for (auto& collector : plan.collectors) collector.interval = Duration{1};
  return plan;
}

Result<StatMeter> StatMeter::open(Host& host, SourceOpener& sources, Plan plan,
                                  const StatOptions& options) {
  StatMeter meter{CollectorSet{host, sources, std::move(plan)}, names_what_to_count(options)};
  if (const auto started = meter.check_started(); !started) return started.error();
  meter.collector_set_.read();
  return meter;
}

Result<void> StatMeter::check_started() {
  std::optional<Error> cause;
  bool counts = false;
  for (const Collector& collector : collector_set_.collectors()) {
    const Health& health = collector.health();
    counts |= health.units_active > 0;
    if (!health.up &&
        (!cause || cause->reason == Reason::kNotPresent || cause->reason == Reason::kDisabled)) {
      cause = health.status;
    }
    for (const auto& warning : collector.plan().warnings) warnings_.add(warning);
    if (!own_choice_) continue;
    for (const auto& omission : collector.plan().omissions) warnings_.add(describe(omission.error));
  }
  if (counts || !cause) return {};
  return in_context("nothing can be counted", *cause);
}

std::vector<StatRow> StatMeter::read() {
  collector_set_.read();
  std::vector<StatRow> rows;
  for (Collector& collector : collector_set_.collectors()) {
    const Health& health = collector.health();
    if (!health.up && (own_choice_ || !collector.plan().problem))
      warnings_.add(describe(health.status));
    warnings_.add_doubts(health);
    collector.snapshot()->for_each_series(
        [&](const Family& family, const Labels& labels, double value) {
          rows.push_back({family.name, family.unit, labels, value});
        });
  }
  return rows;
}

}  // namespace pmu
