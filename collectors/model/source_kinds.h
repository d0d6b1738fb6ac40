#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "collectors/base/time.h"
#include "collectors/model/accelerator.h"

// Each kind of source has a spec here: what it takes to open one, and the rules by which the
// planner and the collector treat it. They ask for the rules, never for the kind.

namespace pmu {

/// Which events of one unit may share a source.
enum class Grouping {
  kByCounters,  ///< As many as the unit's counters can count at once.
  kAlone,
  kAllTogether,
};

struct SourceRules {
  bool holds_counters = false;    ///< Its events take counters, unless the unit runs free.
  bool writes_registers = false;  ///< It programs those counters itself.
  Grouping grouping = Grouping::kAlone;
  std::size_t descriptors_per_event = 0;
  std::size_t more_descriptors = 0;
  /// A multiplexed group can miss a short interval altogether. Up to this much of that time is kept
  /// for the next interval to estimate, or frequent reads would undercount.
  Duration longest_wait = std::chrono::seconds{1};
  bool times_bound_counts = true;  ///< A count that is too high for its running time is a fault.
  /// It samples by itself: it reads without an error before its first sample, and a device may lack
  /// any of its values.
  bool is_telemetry = false;
  bool replays_in_part = true;  ///< A recording of other counters can serve those that it has.
};

/// Events that the kernel counts on one CPU.
struct PerfSpec {
  std::uint32_t type = 0;        ///< The PMU's, for perf_event_attr.
  bool excludes_guests = false;  ///< The events must not count while a virtual machine runs.
  bool shared = false;           ///< Another collector reads the same group, which is opened once.

  static constexpr SourceRules kRules{
      .holds_counters = true, .grouping = Grouping::kByCounters, .descriptors_per_event = 1};
  static std::string place() { return ""; }
  bool operator==(const PerfSpec&) const = default;
};

/// Events that the kernel counts on one CPU while a task of one cgroup runs.
struct CgroupSpec {
  PerfSpec perf;
  std::string folder;
  /// A restarted unit has a new cgroup under the old name, and the old events never see it.
  std::uint64_t id = 0;

  // A cgroup may never run on this CPU again, so the source does the waiting, with two cpu-clock
  // events of its own.
  static constexpr SourceRules kRules{.holds_counters = true,
                                      .grouping = Grouping::kByCounters,
                                      .descriptors_per_event = 1,
                                      .more_descriptors = 2,
                                      .longest_wait = Duration::zero(),
                                      .times_bound_counts = false};
  std::string place() const { return std::to_string(id) + " " + folder; }
  bool operator==(const CgroupSpec&) const = default;
};

struct CgroupWiring;

/// Events that the kernel counts on every CPU, and that a BPF program books to cgroups.
struct BpfSpec {
  std::string collector;
  std::shared_ptr<const CgroupWiring> wiring;

  static constexpr SourceRules kRules{.holds_counters = true, .replays_in_part = false};
  std::string place() const { return "cgroups of " + collector; }
  bool operator==(const BpfSpec& other) const;
};

/// Counters whose registers the opener reads and writes.
struct DirectSpec {
  std::string address;  ///< The opener's name for the unit.

  // Other tools are reported as errors, so a group waits only for its own turn, which comes.
  static constexpr SourceRules kRules{.holds_counters = true,
                                      .writes_registers = true,
                                      .grouping = Grouping::kByCounters,
                                      .longest_wait = Duration::max()};
  std::string place() const { return address; }
  bool operator==(const DirectSpec&) const = default;
};

/// One number in a file of hwmon or powercap. Each fails alone, as when only root may read it.
struct FileSpec {
  std::string sensor;

  static constexpr SourceRules kRules{.descriptors_per_event = 1};
  std::string place() const { return sensor; }
  bool operator==(const FileSpec&) const = default;
};

/// A file of hwmon that gives watts, which are sampled and added up.
struct PowerMeterSpec {
  std::string sensor;

  static constexpr SourceRules kRules{.descriptors_per_event = 1};
  std::string place() const { return sensor; }
  bool operator==(const PowerMeterSpec&) const = default;
};

/// A file of a resctrl group, less those of the groups inside it.
struct ResctrlSpec {
  std::string folder;  ///< Of one cache domain of the group.

  static constexpr SourceRules kRules{};
  std::string place() const { return folder; }
  bool operator==(const ResctrlSpec&) const = default;
};

/// The telemetry of one QAT device.
struct QatSpec {
  std::string pci_address;
  bool turns_on = false;  ///< It may turn the telemetry on.

  static constexpr SourceRules kRules{.grouping = Grouping::kAllTogether, .is_telemetry = true};
  std::string place() const { return pci_address; }
  void take_options(const std::map<std::string, double>& options) {
    turns_on = options.contains(kEnableTelemetry) && options.at(kEnableTelemetry) != 0;
  }
  bool operator==(const QatSpec&) const = default;
};

/// The Host System Management Port of one AMD socket, which gives the state of the moment.
struct HsmpSpec {
  int socket = 0;
  std::string folder;  ///< Of its files. Without one, it is reached through /dev/hsmp.

  static constexpr SourceRules kRules{.grouping = Grouping::kAllTogether};
  std::string place() const { return "socket " + std::to_string(socket); }
  bool operator==(const HsmpSpec&) const = default;
};

using SourceKind = std::variant<PerfSpec, CgroupSpec, BpfSpec, DirectSpec, FileSpec, ResctrlSpec,
                                QatSpec, HsmpSpec, PowerMeterSpec>;

inline SourceRules rules_of(const SourceKind& kind) {
  return std::visit([](const auto& spec) { return spec.kRules; }, kind);
}

/// Lets the kind take what concerns it from its collector's options.
inline void give_options(const std::map<std::string, double>& options, SourceKind& kind) {
  std::visit(
      [&](auto& spec) {
        if constexpr (requires { spec.take_options(options); }) spec.take_options(options);
      },
      kind);
}

}  // namespace pmu
