#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/cpu_list.h"
#include "collectors/base/time.h"
#include "collectors/model/event.h"
#include "collectors/model/pmu.h"

namespace pmu {

struct CounterSpec {
  std::string event;  ///< For messages.
  Encoding encoding;
  std::uint32_t counters = 0;  ///< A bit for each general counter that can count it; 0 is any.
  bool level = false;
  std::string path;        ///< See Alias.
  std::uint64_t wrap = 0;  ///< See Alias.
  /// kPerf: no event of the PMU, but the nanoseconds for which its group runs. It takes no counter.
  bool cpu_clock = false;

  bool operator==(const CounterSpec&) const = default;
};

/// Counters of one box that are to run, and be read, together.
struct SourceSpec {
  Access access = Access::kPerf;
  std::string pmu;
  std::uint32_t perf_type = 0;
  CpuId cpu;
  std::string address;  ///< See Box.
  std::string cgroup;   ///< See Box.
  std::vector<CounterSpec> counters;
  bool programmable = true;  ///< It holds counters that another tool might want.
  double max_rate = 0;       ///< See Limits.
  std::optional<Duration> wraps_in;
  bool falls_at_wrap = false;             ///< See Limits.
  int sticks_at_bits = 0;                 ///< See Limits.
  bool excludes_guests = false;           ///< See Pmu.
  bool multiplexed = false;               ///< The defaults need more counters than its box has.
  std::map<std::string, double> options;  ///< The collector's, for kTelemetry.

  bool operator==(const SourceSpec&) const = default;
};

}  // namespace pmu
