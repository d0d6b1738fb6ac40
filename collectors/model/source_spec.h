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
  std::uint32_t perf_type = 0;  ///< Unless 0, that of its own PMU, which is not its group's.

  /// Whether one counter can serve both, whatever they are called.
  bool counts_as(const CounterSpec& other) const {
    return encoding == other.encoding && path == other.path && cpu_clock == other.cpu_clock &&
           perf_type == other.perf_type;
  }
  /// What a recording calls it.
  std::string key() const;
  bool operator==(const CounterSpec&) const = default;
};

/// The CPU that the kernel interrupts to read a source, unless the reader runs on it.
struct InterruptedCpu {
  enum class Role {
    kOwner,        ///< The counters are those of this CPU, or of its core.
    kDelegate,     ///< It stands for a socket, a die or a cache.
    kAnyOfItsDie,  ///< The same, and a reader on any CPU of its die interrupts nobody.
  };

  CpuId cpu;
  Role role = Role::kOwner;

  bool operator==(const InterruptedCpu&) const = default;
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
  bool falls_at_wrap = false;       ///< See Limits.
  int sticks_at_bits = 0;           ///< See Limits.
  std::optional<int> always_moves;  ///< See Limits.
  bool counts_energy = false;       ///< Readings of it that are close together are a side channel.
  bool multiplexed = false;         ///< The defaults need more counters than its unit has.
  std::optional<InterruptedCpu> interrupts;
  /// Unless it is empty, a read from any other CPU would give the counts of another die.
  std::vector<CpuId> readable_from;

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
  bool shared = false;
};

/// A CPU whose counts are booked to cgroups.
struct WatchedCpu {
  CpuId cpu;
  std::vector<SourceSpec> groups;
  /// Its counts go to the counters of the BPF source from this one on, as do those of the other
  /// CPUs that share a series with it.
  std::uint32_t first_counter = 0;
  /// For each of those counters, its group and its position there.
  std::vector<std::pair<std::size_t, std::size_t>> columns;

  bool operator==(const WatchedCpu&) const = default;
};

struct CgroupWiring {
  std::vector<WatchedCpu> cpus;
};

}  // namespace pmu
