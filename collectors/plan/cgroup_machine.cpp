#include "collectors/plan/cgroup_machine.h"

#include <fmt/core.h>

namespace pmu {
namespace {

/// No PMU has this family, so an event that is given it is left out with a reason.
constexpr const char* kBothThreads = "an event of both threads of a core";

Error blind_to_cgroups(const std::string& what) {
  return Error{Reason::kNotSupported, fmt::format("{} cannot tell cgroups apart", what)}.with_cause(
      Cause::kRuledOut);
}

}  // namespace

Machine machine_of_cgroups(const Machine& machine, bool by_socket,
                           const std::function<std::vector<Box>(const Pmu&)>& boxes_of) {
  Machine seen = machine;
  seen.missing[kBothThreads] = blind_to_cgroups(kBothThreads);
  for (Pmu& pmu : std::exchange(seen.pmus, {})) {
    if (pmu.family != "cpu" || !pmu.is_perf()) {
      seen.missing[pmu.family] = seen.missing[pmu.name] = blind_to_cgroups(pmu.family);
      continue;
    }
    auto format = std::make_shared<PmuFormat>(*pmu.format);
    format->aliases["cpu-clock"] = {.cpu_clock = true};
    pmu.format = std::move(format);
    pmu.isolated.clear();
    for (Box& cpu : pmu.boxes) {
      std::erase_if(cpu.labels,
                    [&](const auto& label) { return !by_socket || label.first != "socket"; });
    }
    pmu.boxes = boxes_of(pmu);
    seen.pmus.push_back(std::move(pmu));
  }
  return seen;
}

CollectorDefinition measured_part(CollectorDefinition definition) {
  std::erase_if(definition.metrics, [](const MetricDefinition& metric) {
    return metric.counts_workloads || metric.names_workloads;
  });
  for (auto& [name, event] : definition.bindings.events) {
    if (event.whole_core) event.pmu = kBothThreads;
  }
  return definition;
}

bool is_by_socket(const CollectorDefinition& definition, const Settings& settings) {
  const auto own = settings.collectors.find(definition.name);
  return own != settings.collectors.end() && own->second.granularity == "socket";
}

}  // namespace pmu
