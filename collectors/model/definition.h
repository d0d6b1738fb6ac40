#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/error.h"
#include "collectors/base/time.h"
#include "collectors/model/event.h"
#include "collectors/model/formula.h"
#include "collectors/model/labels.h"
#include "collectors/model/metric_type.h"

namespace pmu {

/// A constant of each box that is found by counting for a moment, such as a link's clock rate.
struct Probe {
  std::string clock;           ///< The event whose rate it is. Without one, the value is 1.
  std::string activity;        ///< If named, the value is 0 for a box that never counts this event.
  std::vector<double> speeds;  ///< The rates that the clock can have; any, if empty.
};

/// One way to compute a role.
struct Binding {
  Formula formula;
  Labels labels;                 ///< For the series that shows it.
  bool multiplexes = false;      ///< Used only if the collector's settings allow multiplexing.
  std::optional<Error> refusal;  ///< In place of a formula: why there is none.
};

/// The names that formulas can use.
struct Bindings {
  std::map<std::string, Event> events;
  std::map<std::string, Probe> probes;
  /// Each role takes the first of its bindings that the machine can count.
  std::map<std::string, std::vector<Binding>> roles;
};

/// When the node of the boxes is also the node of what they count.
enum class NodeRule { kAlways, kUnlessMemoryOnlyNodes, kNever };

/// A factor of a series: the highest value that a role has in any part of the series' place.
struct HighestPart {
  std::string role;
  std::string by;  ///< The label that tells the parts apart.
};

/// The series of a metric that show one role: one for each place that has boxes.
struct SeriesDefinition {
  std::string role;
  Labels labels;
  NodeRule node = NodeRule::kAlways;
  bool optional = false;  ///< Many machines lack it, so its absence is not worth a report.
  bool own_to_some =
      false;               ///< Only some makers' processors have the thing, so others say nothing.
  std::string instead_of;  ///< A role. The series exists only where that one cannot be had.
  std::optional<HighestPart> times_highest;
};

struct MetricDefinition {
  std::string name;
  std::string help;
  /// A counter adds up its formula's values, interval by interval. A gauge is the value for the
  /// latest interval. A histogram observes the value at each tick of the collector's timer.
  MetricType type = MetricType::kCounter;
  std::vector<double> buckets;
  /// The labels that split it into series, if its boxes have them.
  std::vector<std::string> by;
  /// A label. A formula that is no plain sum is worked out for each of its values, and then added
  /// up.
  std::string worked_out_by;
  bool granular = true;        ///< The collector's granularity splits it further.
  bool highest = false;        ///< An input is the highest of its boxes, not their sum.
  bool whole_machine = false;  ///< Its one series has no label of a place.
  bool in_history = false;     ///< The history has it unasked, as it reads one CPU of each socket.
  bool lists_pci_devices = false;  ///< One series, of value 1, for each device behind a port.
  bool counts_workloads = false;   ///< Its roles are `counted`, `skipped` and `nested`.
  bool names_workloads = false;    ///< One series, of value 1, with the names of each cgroup.
  bool never_zero = false;  ///< A counter that works always moves, so one that has not is withheld.
  std::string share_of;     ///< A histogram's samples are shares of this gauge, which bounds them.
  std::string if_exceeded;  ///< What the user can do when they exceed it.
  std::vector<SeriesDefinition> series;
  std::string unit;  ///< For a table at the terminal; a served metric has it in its name.
};

/// A setting that only this collector has. Formulas see a number or a flag as `#name`.
struct OptionDefinition {
  enum class Kind { kNumber, kCount, kFlag, kList, kChoice, kFolder, kDuration };
  Kind kind = Kind::kNumber;
  std::optional<double> default_value;    ///< A duration is in seconds.
  std::vector<std::string> default_list;  ///< A choice or a folder is a list of one.
  std::vector<std::string> choices;
  std::string selects;  ///< A label. A series that has it is kept only if its value is in the list.
  std::string help;
};

/// The groups of tasks, which come and go, that a collector has a series for each of.
enum class WorkloadKind { kNone, kCgroup, kResctrlGroup };

/// What a collector measures. A built-in collector and a user's set are both one of these.
struct CollectorDefinition {
  std::string name;
  std::string help;
  bool on_by_default = true;
  std::string why_off;         ///< If it is the platform that leaves it off.
  bool on_if_it_fits = false;  ///< Although off, it is on where its events find counters free.
  bool gives_way = false;  ///< Users had sets of this name before it existed, and those replace it.
  int priority = 0;        ///< When descriptors run short, the lowest is dropped first.
  Duration interval = std::chrono::seconds{60};  ///< Between reads when nobody scrapes.
  std::map<std::string, std::vector<std::string>> granularities;  ///< Each one's box labels.
  std::string default_granularity;
  WorkloadKind workloads = WorkloadKind::kNone;
  std::string shares_counters_with;  ///< A collector whose groups BPF reads, if it is on.
  bool has_users_events = false;
  bool on_every_socket = false;  ///< A socket that lacks one of its series is worth a report.
  std::map<std::string, OptionDefinition> options;
  std::vector<MetricDefinition> metrics;
  Bindings bindings;
  std::vector<std::string> warnings;  ///< For `check` and the log.
};

}  // namespace pmu
