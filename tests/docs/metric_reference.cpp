#include <fmt/format.h>

#include <map>

#include "daemon/exposition/process_metrics.h"
#include "daemon/history/history.h"
#include "daemon/schedule/status_series.h"
#include "tests/docs/generated_pages.h"
#include "tests/docs/markdown.h"
#include "tests/rig/rig.h"

namespace pmu::test {
namespace {

constexpr const char* kIntroduction = R"(# Metrics

A name means the same on every [processor](platforms.md) that has it. Names that end in `_total` are counters,
and the rest are gauges unless they have buckets. There are no total rows, so `sum()` counts nothing twice.

A collector's series have `socket`, unless they are of a cgroup or the whole machine, and `numa_node` where they
belong to one node. `die` and `core_type` appear on machines that have several. Further labels are in brackets.
A label is left out where the kernel does not tell it.
)";

/// Labels in the order in which they were met, each with its values if those are a fixed few.
class LabelList {
 public:
  void add(const std::string& name) { add_once(names_, name); }

  void add(const Labels& labels) {
    for (const auto& [name, value] : labels) {
      add(name);
      add_once(values_[name], value);
    }
  }

  std::string text() const {
    Cells parts;
    for (const std::string& name : names_) {
      const auto values = values_.find(name);
      parts.push_back(code(name) +
                      (values == values_.end() ? "" : ": " + code_list(values->second)));
    }
    return join(parts, "; ");
  }

 private:
  Cells names_;
  std::map<std::string, Cells> values_;
};

std::string labels_of(const MetricDefinition& metric, const Bindings& bindings) {
  LabelList labels;
  for (const std::string& name : metric.by) {
    if (name != "numa_node" && name != "core_type") labels.add(name);
  }
  for (const SeriesDefinition& series : metric.series) {
    labels.add(series.labels);
    if (!bindings.roles.contains(series.role)) continue;
    for (const Binding& binding : bindings.roles.at(series.role)) labels.add(binding.labels);
  }
  return labels.text();
}

std::string settings_of(const CollectorDefinition& collector) {
  Cells choices;
  for (auto [name, labels] : collector.granularities) {
    std::string choice = code(name) + (name == collector.default_granularity ? " (default)" : "");
    std::erase(labels, "numa_node");
    choices.push_back(labels.empty() ? choice : choice + " (adds " + code_list(labels) + ")");
  }
  std::string text = choices.empty() ? "" : "- `granularity`: " + join(choices, ", ") + ".\n";
  for (const auto& [name, option] : collector.options) {
    text += fmt::format("- `{}`: {}\n", name, option.help);
  }
  return text.empty() ? "" : "\nSettings:\n\n" + text;
}

std::string entry_of(const std::string& name, const std::string& labels, const std::string& help) {
  return fmt::format("- `{}`{}: {}\n", name, labels.empty() ? "" : " (" + labels + ")", help);
}

std::string section_of(const CollectorDefinition& collector) {
  std::string text = fmt::format("\n## {0}\n\n{1}See [its page](collectors/{0}.md).\n\n",
                                 collector.name, collector.on_by_default ? "" : "Off by default. ");
  for (const MetricDefinition& metric : collector.metrics) {
    const std::string buckets =
        metric.buckets.empty() ? "" : fmt::format(" Buckets: {}.", fmt::join(metric.buckets, ", "));
    text += entry_of(metric.name, labels_of(metric, collector.bindings), metric.help + buckets);
  }
  return text + settings_of(collector);
}

std::string rows_of(const Layout& layout) {
  std::string text;
  for (const Family& family : layout) {
    LabelList labels;
    for (const Labels& series : family.series) {
      for (const auto& [name, value] : series) labels.add(name);
    }
    text += entry_of(family.name, labels.text(), family.help);
  }
  return text;
}

}  // namespace

std::string metric_reference() {
  const Rig rig{"icelake-sp"};
  const auto collectors = Surveyor::define(rig.survey(), rig.settings);
  std::string text = fmt::format("{}\n{}", kGeneratedNotice, kIntroduction);
  for (const CollectorDefinition& collector : *collectors) text += section_of(collector);

  Cells standard;
  const auto process = ProcessMetrics{}.read();
  for (const Family& family : *process->layout) standard.push_back(family.name);
  return text + "\n## The exporter itself\n\n" + rows_of(*health_layout("core")) +
         rows_of(*machine_snapshot(rig.survey())->layout) +
         rows_of(*exporter_snapshot({})->layout) + rows_of(*History{}.status_snapshot()->layout) +
         "\nIt also has the standard " + code_list(standard) + ".\n";
}

}  // namespace pmu::test
