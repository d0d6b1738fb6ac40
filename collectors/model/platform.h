#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/model/definition.h"
#include "collectors/model/machine.h"
#include "collectors/model/pmu.h"

namespace pmu {

/// How the root ports of a PCIe stack are numbered.
struct PortNumbering {
  int count = 0;
  int first_device = 0;              ///< The device number of port 0 on the stack's root bus.
  std::optional<int> chipset_stack;  ///< The stack whose port 0 leads to the chipset.
};

/// What the CPU in a PMU's cpumask tells of its place.
enum class PlacedBy {
  kSocketOfCpu,
  kNodeOfCpu,
  kDistinctCpus,         ///< Its socket, unless the firmware has left all with CPUs of one socket.
  kDistinctCpusOrOrder,  ///< The same, and otherwise the PMUs are in the order of their sockets.
  kNothing,
};

/// What the kernel does not say about a family of PMUs.
struct UnitDescription {
  Limits limits;
  int counters_without_smt = 0;
  bool counters_vary = false;            ///< A core's counters are found by trying.
  std::vector<std::string> other_names;  ///< Shell patterns for what else kernels call the family.
  PlacedBy placed_by = PlacedBy::kSocketOfCpu;
  /// A PMU whose name ends in this address or a higher one is on the second of two dies.
  std::optional<std::uint64_t> second_die_from;
  std::string driver;        ///< The kernel module that provides it.
  std::string since_linux;   ///< The first version of Linux that has it, if recent.
  std::string number_label;  ///< The label that shows Box::number.
  int per_controller = 0;    ///< Boxes in each memory controller.
  bool numbered_across_sockets = false;
  /// A kernel that lists it for each chiplet repeats the same boxes.
  bool once_per_socket = false;
  int slice_kibibytes = 0;   ///< Each box is a slice of the last-level cache, of this size.
  std::vector<int> unwired;  ///< Numbers that the kernel lists with no hardware behind them.
  /// An event that always counts, with which to test that the PMUs are not all one box.
  std::string distinct_by;
  std::optional<PortNumbering> ports;
};

/// The processors that a platform file is for. What is left out matches anything.
struct ProcessorMatch {
  std::string vendor;
  std::optional<int> family;
  std::vector<int> models;
  std::vector<int> steppings;
  std::vector<std::string> pmus;  ///< Shell patterns, each of which some PMU's name must match.
  /// Any file of the user's that matches comes first, as it did before we knew these processors.
  bool gives_way = false;
};

/// What a platform leaves off until the collector is asked for by name.
struct OffByDefault {
  std::string reason;
  std::vector<std::string> roles;  ///< If there are any, the rest of the collector stays on.
  bool unless_it_fits = false;
};

/// How far a platform file has been checked.
enum class Evidence { kDocuments, kEventList, kLab };

/// A generation of processors, with all that it inherits.
struct Platform {
  std::string name;
  std::string title;
  std::string file;  ///< The user's file; empty if built in.
  std::vector<ProcessorMatch> matches;
  Evidence checked = Evidence::kDocuments;
  std::string registers;  ///< The file in config/registers/, if direct access is possible.
  std::string likwid;     ///< The file in config/likwid/, if LIKWID's names are known.
  std::map<std::string, UnitDescription> units;
  std::vector<QuirkRule> quirks;
  Bindings bindings;
  std::map<std::string, OffByDefault> off_by_default;  ///< By collector.
};

/// The number of things that the match names, or -1 if it does not hold.
int exactness(const ProcessorMatch& match, const Processor& processor);

/// A phrase that completes "checked ...".
std::string_view describe(Evidence evidence);

}  // namespace pmu
