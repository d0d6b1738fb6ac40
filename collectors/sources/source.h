#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/reading.h"
#include "collectors/model/source_spec.h"

namespace pmu {

/// One open group of counters. One thread uses it at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// After an error the same source is read again, and may catch up. Cause::kSourceDied says that
  /// it never will: it is then closed and opened anew.
  virtual Result<void> read(Reading& reading) = 0;

  /// The longest it can go between reads, scraped or not.
  virtual std::optional<Duration> read_every() const { return std::nullopt; }

  /// Why some of its values are never present, if so.
  virtual std::optional<Error> shortfall() const { return std::nullopt; }

  /// Of the perf event behind a counter, or -1.
  virtual int descriptor(std::size_t /*counter*/) const { return -1; }

  /// What the reads since the last call have booked to cgroups, failed ones too.
  virtual std::vector<CgroupUsage> take_usage() { return {}; }
  virtual Notice notice() { return {}; }
};

/// Opens sources. Several threads may call it at once.
class SourceOpener {
 public:
  virtual ~SourceOpener() = default;
  virtual Result<std::unique_ptr<Source>> open(const SourceSpec& spec) = 0;
};

}  // namespace pmu
