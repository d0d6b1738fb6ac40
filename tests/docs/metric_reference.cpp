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

A name means the same on every processor; [platforms.md](platforms.md) says which processors have
it. What was not measured is absent, never 0, and `pmu_collector_status_info` gives the
[reason](troubleshooting.md). There are no total rows, so `sum()` over places counts nothing twice.

A collector's series have `socket`, except those of `cgroup` and `pmu_resctrl_groups`, and `numa_node`
where they belong to exactly one node. `die` and `core_type` appear only on machines that have
several. The tables give the further labels. A label is left out where the hardware or the kernel
does not tell it. In a label's value, a byte that is not UTF-8 becomes U+FFFD and two hexadecimal
digits.
)";

std::string type_name(MetricType type) {
  if (type == MetricType::kHistogram) return "histogram";
  return type == MetricType::kCounter ? "counter" : "gauge";
}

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
  return text.empty() ? "" : "\n" + text;
}

std::string section_of(const CollectorDefinition& collector) {
  std::string text =
      fmt::format("\n## {0}\n\n{1}{2} See [its page](collectors/{0}.md).\n\n", collector.name,
                  collector.help, collector.on_by_default ? "" : " Off by default.");
  text += table_head({"Metric", "Type", "Labels", "Meaning"});
  for (const MetricDefinition& metric : collector.metrics) {
    const std::string buckets =
        metric.buckets.empty() ? "" : fmt::format(" Buckets: {}.", fmt::join(metric.buckets, ", "));
    text += table_row({code(metric.name), type_name(metric.type),
                       labels_of(metric, collector.bindings), metric.help + buckets});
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
    text += table_row({code(family.name), type_name(family.type), labels.text(), family.help});
  }
  return text;
}

}  // namespace

std::string metric_reference() {
  const Rig rig{"icelake-sp"};
  const auto collectors = Surveyor::define(rig.survey(), rig.settings);
  std::string text = fmt::format("{}\n{}", kGeneratedNotice, kIntroduction);
  for (const CollectorDefinition& collector : *collectors) text += section_of(collector);

  text += "\n## The exporter itself\n\n" + table_head({"Metric", "Type", "Labels", "Meaning"});
  return text + rows_of(*health_layout("core")) + rows_of(*machine_snapshot(rig.survey())->layout) +
         rows_of(*exporter_snapshot({})->layout) + rows_of(*History{}.status_snapshot()->layout) +
         rows_of(*ProcessMetrics{}.read()->layout);
}

}  // namespace pmu::test
