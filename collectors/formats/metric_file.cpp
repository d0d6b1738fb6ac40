#include <algorithm>

#include "collectors/formats/bindings.h"
#include "collectors/formats/builtin_files.h"
#include "collectors/formats/embedded.h"
#include "collectors/formats/yaml.h"

namespace pmu {
namespace {

SeriesDefinition read_series(const Yaml& yaml) {
  yaml.allow_keys(
      {"role", "labels", "node", "optional", "own_to_some", "instead_of", "times_highest"});
  SeriesDefinition series{.role = yaml.required("role").text(),
                          .optional = yaml["optional"].flag(),
                          .own_to_some = yaml["own_to_some"].flag(),
                          .instead_of = yaml["instead_of"].text()};
  for (const auto& [key, value] : yaml["labels"].entries()) series.labels[key] = value.text();
  if (const Yaml part = yaml["times_highest"]) {
    part.allow_keys({"role", "by"});
    series.times_highest = {part.required("role").text(), part.required("by").text()};
  }
  const std::string node = yaml["node"].choice({"never", "unless_memory_only_nodes"});
  if (!node.empty())
    series.node = node == "never" ? NodeRule::kNever : NodeRule::kUnlessMemoryOnlyNodes;
  return series;
}

MetricDefinition read_metric(const std::string& name, const Yaml& yaml) {
  yaml.allow_keys({"help", "type", "buckets", "by", "granular", "highest", "whole_machine",
                   "in_history", "worked_out_by", "lists_pci_devices", "counts_workloads",
                   "names_workloads", "never_zero", "share_of", "if_exceeded", "series"});
  MetricDefinition metric{.name = name,
                          .help = yaml.required("help").text(),
                          .by = yaml["by"].texts(),
                          .worked_out_by = yaml["worked_out_by"].text(),
                          .granular = yaml["granular"].flag(true),
                          .highest = yaml["highest"].flag(),
                          .whole_machine = yaml["whole_machine"].flag(),
                          .in_history = yaml["in_history"].flag(),
                          .lists_pci_devices = yaml["lists_pci_devices"].flag(),
                          .counts_workloads = yaml["counts_workloads"].flag(),
                          .names_workloads = yaml["names_workloads"].flag(),
                          .never_zero = yaml["never_zero"].flag(),
                          .share_of = yaml["share_of"].text(),
                          .if_exceeded = yaml["if_exceeded"].text()};
  const std::string type = yaml["type"].choice({"counter", "gauge", "histogram"});
  if (type == "gauge") metric.type = MetricType::kGauge;
  if (type == "histogram") metric.type = MetricType::kHistogram;
  for (const auto& bound : yaml["buckets"].items()) metric.buckets.push_back(bound.number());
  for (const auto& series : yaml["series"].items()) metric.series.push_back(read_series(series));
  return metric;
}

OptionDefinition read_option(const Yaml& yaml) {
  yaml.allow_keys({"kind", "default", "choices", "selects", "help"});
  OptionDefinition option{.choices = yaml["choices"].texts(),
                          .selects = yaml["selects"].text(),
                          .help = yaml.required("help").text()};
  const std::string kind = yaml.required("kind").choice(
      {"number", "count", "flag", "list", "choice", "folder", "duration"});
  if (kind == "choice" || kind == "folder") {
    option.kind =
        kind == "choice" ? OptionDefinition::Kind::kChoice : OptionDefinition::Kind::kFolder;
    option.default_list = {yaml.required("default").text()};
  }
  if (kind == "duration") {
    option.kind = OptionDefinition::Kind::kDuration;
    option.default_value = to_seconds(yaml.required("default").duration());
  }
  if (kind == "list") {
    option.kind = OptionDefinition::Kind::kList;
    option.default_list = yaml["default"].texts();
  }
  if (kind == "count") option.kind = OptionDefinition::Kind::kCount;
  if ((kind == "number" || kind == "count") && yaml["default"]) {
    option.default_value = yaml["default"].number();
  }
  if (kind == "flag") {
    option.kind = OptionDefinition::Kind::kFlag;
    option.default_value = yaml["default"].flag() ? 1 : 0;
  }
  return option;
}

CollectorDefinition read_collector(const Yaml& yaml) {
  yaml.allow_keys({"collector", "help", "on_by_default", "gives_way", "priority", "interval",
                   "granularities", "default_granularity", "workloads", "shares_counters_with",
                   "on_every_socket", "options", "metrics", "events", "probes", "roles"});
  CollectorDefinition collector{.name = yaml.required("collector").text(),
                                .help = yaml.required("help").text(),
                                .on_by_default = yaml["on_by_default"].flag(true),
                                .gives_way = yaml["gives_way"].flag(),
                                .priority = yaml["priority"].small_integer(),
                                .default_granularity = yaml["default_granularity"].text()};
  collector.interval = yaml["interval"].duration(collector.interval);
  collector.shares_counters_with = yaml["shares_counters_with"].text();
  collector.on_every_socket = yaml["on_every_socket"].flag();
  const std::string workloads = yaml["workloads"].choice({"cgroups", "resctrl_groups"});
  if (workloads == "cgroups") collector.workloads = WorkloadKind::kCgroup;
  if (workloads == "resctrl_groups") collector.workloads = WorkloadKind::kResctrlGroup;
  for (const auto& [name, labels] : yaml["granularities"].entries()) {
    collector.granularities[name] = labels.texts();
  }
  for (const auto& [name, option] : yaml["options"].entries()) {
    collector.options[name] = read_option(option);
  }
  for (const auto& [name, metric] : yaml.required("metrics").entries()) {
    collector.metrics.push_back(read_metric(name, metric));
  }
  read_bindings(yaml, collector.bindings);
  return collector;
}

}  // namespace

Result<std::vector<CollectorDefinition>> load_builtin_collectors() {
  std::vector<CollectorDefinition> collectors;
  for (const auto& file : embedded_files()) {
    if (!file.path.starts_with("metrics/")) continue;
    const auto yaml = Yaml::parse(file.text, std::string{file.path});
    if (!yaml) return yaml.error();
    collectors.push_back(read_collector(*yaml));
    if (const auto status = yaml->status(); !status) return status.error();
  }
  std::ranges::stable_sort(collectors, std::greater{}, &CollectorDefinition::priority);
  return collectors;
}

}  // namespace pmu
