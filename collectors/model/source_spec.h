#pragma once

#include <cstdint>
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
  /// No event of the PMU, but the nanoseconds for which its group runs. It takes no counter.
  bool cpu_clock = false;

  bool operator==(const CounterSpec&) const = default;
};

/// Counters of one box that are to run, and be read, together.
struct SourceSpec {
  SourceKind kind;
  std::string pmu;
  CpuId cpu;
  std::vector<CounterSpec> counters;
  bool programmable = true;  ///< It holds counters that another tool might want.
  double max_rate = 0;       ///< See Limits.
  std::optional<Duration> wraps_in;
  bool falls_at_wrap = false;  ///< See Limits.
  int sticks_at_bits = 0;      ///< See Limits.
  bool multiplexed = false;    ///< The defaults need more counters than its unit has.

  SourceRules rules() const { return rules_of(kind); }
  bool writes_registers() const { return programmable && rules().writes_registers; }
  /// Tells its box from every other. Recordings find their readings by this text.
  std::string box() const;

  bool operator==(const SourceSpec&) const = default;
};

/// The arguments of perf_event_open for one group.
struct PerfGroupSpec {
  std::string pmu;  ///< For messages.
  std::uint32_t perf_type = 0;
  CpuId cpu;
  std::string cgroup;  ///< The folder of the cgroup to count; empty for everything.
  std::vector<CounterSpec> counters;
  bool excludes_guests = false;
};

}  // namespace pmu
