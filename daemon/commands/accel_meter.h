#pragma once

#include <string>
#include <vector>

#include "collectors/metrics/collector_set.h"
#include "collectors/survey/survey.h"
#include "daemon/commands/accel_table.h"
#include "daemon/commands/warnings.h"

namespace pmu {

/// Measures the columns of the accel command, an interval at a time.
class AccelMeter {
 public:
  /// Reads the user's file, and opens nothing.
  static Result<AccelMeter> prepare(Surveyor& surveyor, Settings settings,
                                    const AccelOptions& options);
  /// Fails if no device can be read. QAT's telemetry is on until the meter is destroyed.
  Result<void> open(Host& host, SourceOpener& sources);

  CollectorSet& collectors() { return *collector_set_; }
  /// A table for each kind that has devices, over the time since the last call. Devices that have
  /// come or gone are followed from the next interval on.
  std::vector<AccelTable> read();
  Warnings& warnings() { return warnings_; }

 private:
  /// The columns of one kind, which are the definition's metrics from `first` on.
  struct Columns {
    const AcceleratorKind* kind;
    std::size_t first = 0;
    std::vector<std::string> titles;
    std::vector<std::pair<std::string, AccelRow>> devices;
  };

  AccelMeter(Surveyor& surveyor, Settings settings)
      : surveyor_(&surveyor), settings_(std::move(settings)) {}

  Result<void> define(const AccelOptions& options);
  Result<Plan> plan();
  Collector& collector() { return collector_set_->collectors().front(); }

  Surveyor* surveyor_;
  Settings settings_;
  CollectorDefinition definition_;
  std::vector<Columns> columns_;
  Fingerprint fingerprint_;
  Plan first_plan_;
  std::optional<CollectorSet> collector_set_;
  Warnings warnings_;
};

}  // namespace pmu
