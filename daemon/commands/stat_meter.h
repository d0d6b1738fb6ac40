#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/metrics/collector_set.h"
#include "collectors/survey/survey.h"
#include "daemon/commands/options.h"
#include "daemon/commands/stat_format.h"
#include "daemon/commands/stat_styles.h"
#include "daemon/commands/warnings.h"

namespace pmu {

/// The counters of one `stat` command, read an interval at a time.
class StatMeter {
 public:
  /// Fails if something that was asked for by name is wrong. It fills in `styles`.
  static Result<Plan> plan(Surveyor& surveyor, Settings settings, const StatOptions& options,
                           RowStyles& styles);
  /// Fails if nothing can be counted.
  static Result<StatMeter> open(Host& host, SourceOpener& sources, Plan plan,
                                const StatOptions& options);

  /// The values since the last call.
  std::vector<StatRow> read();
  CollectorSet& collectors() { return collector_set_; }
  Warnings& warnings() { return warnings_; }

 private:
  StatMeter(CollectorSet collector_set, bool own_choice)
      : collector_set_(std::move(collector_set)), own_choice_(own_choice) {}
  Result<void> check_started();

  CollectorSet collector_set_;
  bool own_choice_;  // The user named what to count, so all that is missing deserves a word.
  Warnings warnings_;
};

}  // namespace pmu
