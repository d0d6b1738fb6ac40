#include "daemon/schedule/status_series.h"

#include <limits>
#include <map>

namespace pmu {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

Family gauge(std::string name, std::string help, std::vector<Labels> series) {
  return {std::move(name), std::move(help), MetricType::kGauge, {}, std::move(series)};
}

Family counter(std::string name, std::string help, std::vector<Labels> series) {
  return {std::move(name), std::move(help), MetricType::kCounter, {}, std::move(series)};
}

std::shared_ptr<const Snapshot> snapshot_of(Layout layout, std::vector<double> values) {
  return std::make_shared<Snapshot>(std::make_shared<Layout>(std::move(layout)), std::move(values));
}

}  // namespace

std::shared_ptr<const Layout> health_layout(const std::string& collector) {
  const Labels own{{"collector", collector}};
  const auto with = [&](const char* label, std::string_view value) {
    return Labels{{"collector", collector}, {label, std::string{value}}};
  };
  std::vector<Labels> reasons;
  for (const auto reason : kReasonNames) reasons.push_back(with("reason", reason));
  return std::make_shared<Layout>(Layout{
      gauge("pmu_collector_up", "1 if the collector has series and read all of its sources.",
            {own}),
      gauge("pmu_collector_status_info", "Always 1; the reason is ok, or why series are missing.",
            reasons),
      gauge("pmu_collector_units",
            "PMU instances that the collector found, and those that it read.",
            {with("state", "discovered"), with("state", "active")}),
      counter("pmu_collector_enabled_seconds_total",
              "Time for which the collector's events wanted to count.", {own}),
      counter("pmu_collector_running_seconds_total",
              "Time for which they did count. Divided by the enabled time, it is the coverage.",
              {own}),
      gauge("pmu_collector_planned_coverage_ratio",
            "The coverage to expect where the default events are multiplexed by design.", {own}),
      counter("pmu_collector_errors_total", "Opens and reads that failed or were dropped.", {own}),
      gauge("pmu_collector_duration_seconds", "How long the latest reading took.", {own})});
}

std::shared_ptr<const Snapshot> health_snapshot(std::shared_ptr<const Layout> layout,
                                                const Health& health) {
  std::vector<double> values(1 + kReasonNames.size(), kAbsent);
  values[0] = health.up ? 1 : 0;
  values[1 + static_cast<std::size_t>(health.status.reason)] = 1;
  values.insert(values.end(), {static_cast<double>(health.units_discovered),
                               static_cast<double>(health.units_active), health.enabled_seconds,
                               health.running_seconds,
                               health.planned_coverage < 1 ? health.planned_coverage : kAbsent,
                               static_cast<double>(health.errors), health.duration_seconds});
  return std::make_shared<Snapshot>(std::move(layout), std::move(values));
}

std::shared_ptr<const Snapshot> machine_snapshot(const Survey& survey) {
  const Machine& machine = survey.machine;
  std::map<Labels, double> counts;
  for (const Cpu& cpu : machine.cpus) {
    Labels labels = labels_of_cpu(machine, cpu);
    labels.erase("cpu");
    labels.erase("core");
    labels["state"] = cpu.excluded ? "excluded" : "counted";
    ++counts[labels];
  }
  if (machine.offline_cpus > 0) counts[{{"state", "offline"}}] = machine.offline_cpus;

  Family cpus = gauge("pmu_cpus",
                      "CPUs that are counted, excluded as isolated, or offline. The kernel does "
                      "not give the place of an offline one.",
                      {});
  std::vector<double> values;
  for (const auto& [labels, count] : counts) {
    cpus.series.push_back(labels);
    values.push_back(count);
  }
  const Processor& processor = machine.processor;
  values.push_back(1);
  return snapshot_of(
      {std::move(cpus),
       gauge("pmu_processor_info", "Always 1; names the processor and its platform file.",
             {{{"vendor", processor.vendor},
               {"family", std::to_string(processor.family)},
               {"model", std::to_string(processor.model)},
               {"stepping", std::to_string(processor.stepping)},
               {"model_name", processor.is_arm() ? survey.platform.title : processor.name},
               {"platform", survey.platform.name}}})},
      std::move(values));
}

std::shared_ptr<const Snapshot> exporter_snapshot(const ExporterState& state) {
  static const auto layout = std::make_shared<const Layout>(Layout{
      gauge("pmu_exporter_build_info", "Always 1; gives the version.",
            {{{"version", PMU_VERSION}}}),
      gauge("pmu_exporter_config_last_reload_successful",
            "0 if the latest reload failed, so that an older configuration is in force.",
            {Labels{}}),
      gauge("pmu_exporter_replay_info",
            "1 when the page is a replay of a recording, and says nothing of this machine.",
            {Labels{}}),
      counter("pmu_exporter_log_lines_lost_total",
              "Log lines that were dropped because standard error was stalled, full or closed.",
              {Labels{}})});
  return std::make_shared<Snapshot>(
      layout, std::vector{1.0, state.reloaded_well ? 1.0 : 0.0, state.replays ? 1 : kAbsent,
                          static_cast<double>(state.lost_log_lines)});
}

}  // namespace pmu
