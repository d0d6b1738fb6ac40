#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "collectors/model/health.h"
#include "collectors/model/snapshot.h"
#include "collectors/survey/survey.h"

/// The series that describe the exporter and the machine, and come from no counter.
namespace pmu {

/// The pmu_collector_* series of one collector.
std::shared_ptr<const Layout> health_layout(const std::string& collector);
std::shared_ptr<const Snapshot> health_snapshot(std::shared_ptr<const Layout> layout,
                                                const Health& health);

/// pmu_cpus and pmu_processor_info.
std::shared_ptr<const Snapshot> machine_snapshot(const Survey& survey);

struct ExporterState {
  bool reloaded_well = true;
  bool replays = false;
  std::uint64_t lost_log_lines = 0;
};

/// The pmu_exporter_* series. The layout is always the same one.
std::shared_ptr<const Snapshot> exporter_snapshot(const ExporterState& state);

}  // namespace pmu
