#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/error.h"
#include "collectors/base/shared.h"
#include "collectors/model/program.h"
#include "collectors/model/snapshot.h"
#include "collectors/model/source_spec.h"
#include "collectors/model/workloads.h"

namespace pmu {

/// A probe's boxes. It reads as one level for each.
struct ProbeSpec {
  bool has_clock = false;     ///< Then the clock is each box's first counter.
  bool has_activity = false;  ///< Then the activity is each box's last counter.
  std::vector<double> speeds;
  std::vector<SourceSpec> boxes;

  bool operator==(const ProbeSpec&) const = default;
};

/// One counter's part in an input.
struct Operand {
  std::size_t source = 0;  ///< The plan's probes come first, then its sources.
  std::size_t counter = 0;
  double scale = 1;
  bool level = false;

  bool operator==(const Operand&) const = default;
};

/// The value of one name in a formula: the constant plus the operands.
struct InputPlan {
  std::vector<Operand> operands;
  double constant = 0;

  bool operator==(const InputPlan&) const = default;
};

struct SeriesPlan {
  Shared<Program> program;
  std::vector<InputPlan> inputs;
  bool highest = false;     ///< See MetricDefinition.
  bool never_zero = false;  ///< See MetricDefinition.
  bool optional = false;    ///< See SeriesDefinition.
  bool in_history = false;  ///< See MetricDefinition.

  bool operator==(const SeriesPlan&) const = default;
};

/// A gauge that states the most that can be, and the histogram of shares of it.
struct CeilingPlan {
  std::size_t gauge = 0;  ///< Both are positions among the plan's series.
  std::size_t shares = 0;
  std::string name;  ///< Of the gauge, with its labels.
  std::string fix;
  bool can_refute = true;  ///< The highest of several noisy shares cannot show the gauge wrong.

  bool operator==(const CeilingPlan&) const = default;
};

/// Series that were asked for and cannot be had.
struct Omission {
  std::string metric;
  Labels labels;
  Error error;
  bool optional = false;  ///< See SeriesDefinition.
  bool expected = false;  ///< The platform never has them, or they wait for a switch.

  /// Whether the machine has the series, so that the status must say why they are absent.
  bool needs_a_reason() const {
    return !expected && (!optional || error.reason != Reason::kNotPresent);
  }

  bool operator==(const Omission&) const = default;
};

/// What a collector takes of a family of PMUs, on the box where it takes most.
struct UnitUse {
  std::string family;
  std::size_t boxes = 0;
  int counters = 0;   ///< General counters taken.
  int available = 0;  ///< General counters there are, less the NMI watchdog's; 0 if unknown.
  std::size_t groups = 0;

  bool operator==(const UnitUse&) const = default;
};

/// The series of a collector that finds its cgroups by itself, as they come and go.
struct CgroupTablePlan {
  CgroupChoice choice;
  Layout layout;                    ///< Of one cgroup, without the label that names it.
  std::vector<SeriesPlan> series;   ///< In that order. The operands are counters of the one source.
  std::vector<std::size_t> clocks;  ///< For each counter, the cpu-clock event of its group.
  std::optional<Family> names;      ///< It gets a series for each cgroup.
  std::optional<Family> states;     ///< Its series are of those counted, skipped and nested.
  std::size_t descriptors = 0;      ///< Beside those that another collector holds.

  bool operator==(const CgroupTablePlan&) const = default;
};

/// When the history samples a collector.
struct HistoryPlan {
  Duration interval{};
  Duration clock_offset{};  ///< The time of day less the host's clock.
  bool has_every_series = false;

  /// The next moment on the host's clock at which the time of day is a multiple of `period`.
  Duration next_deadline(Duration after, Duration period) const {
    return after + period - (after + clock_offset) % period;
  }
  bool operator==(const HistoryPlan&) const = default;
};

/// A reading this young is served again, unless a unit asks for longer.
inline constexpr Duration kFreshEnough = std::chrono::milliseconds{100};

struct CollectorPlan {
  std::string name;
  std::string help;
  bool enabled = false;
  int priority = 0;
  Duration interval{};
  Duration refresh{};    ///< A reading this young is served again.
  bool samples = false;  ///< It has a histogram, so its timer runs whether or not it is scraped.
  std::vector<ProbeSpec> probes;
  std::vector<SourceSpec> sources;
  /// The CPUs of each socket, or of each die that has its own uncore, less the isolated ones. It is
  /// filled only if some source is read through a CPU that stands for others.
  std::vector<std::vector<CpuId>> dies;
  Shared<Layout> layout = std::make_shared<Layout>();
  std::vector<SeriesPlan> series;          ///< In the layout's order.
  std::optional<CgroupTablePlan> cgroups;  ///< In place of the layout and the series.
  std::vector<CeilingPlan> ceilings;
  std::optional<HistoryPlan> history;
  std::vector<UnitUse> units;
  bool combines_estimates = false;  ///< Some formula's events do not all fit a box at once.
  double coverage = 1;  ///< The least share of the time that the defaults leave its events.
  std::vector<Omission> omissions;
  std::optional<Error> problem;  ///< Why it has no series at all.
  std::vector<std::string> warnings;

  /// Only the units that count energy limit how often they are read.
  bool reads_energy() const { return refresh > kFreshEnough; }
  /// Whether it programs counters by direct access, other than for a probe.
  bool writes_registers() const {
    return std::ranges::any_of(sources, &SourceSpec::writes_registers);
  }

  bool operator==(const CollectorPlan&) const = default;
};

/// What some collectors take between them.
struct Usage {
  std::size_t descriptors = 0;
  std::map<std::string, int> counters;  ///< General ones, by family of PMUs.

  void add(const CollectorPlan& collector);
};

/// What to open, what to compute, and a reason for all that was left out.
struct Plan {
  std::vector<CollectorPlan> collectors;
  std::vector<std::string> warnings;
  Usage before_workloads;  ///< Of the collectors that do not follow workloads.
};

/// The descriptors that a collector holds at most.
std::size_t descriptors_of(const CollectorPlan& plan);
Error too_few_descriptors(std::size_t needed, std::size_t limit);

}  // namespace pmu
