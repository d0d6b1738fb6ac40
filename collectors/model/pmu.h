#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/bit_field.h"
#include "collectors/base/cpu_list.h"
#include "collectors/base/error.h"
#include "collectors/base/time.h"
#include "collectors/model/event.h"
#include "collectors/model/labels.h"
#include "collectors/model/quirks.h"
#include "collectors/model/source_kinds.h"

namespace pmu {

/// An event that a PMU describes itself.
struct Alias {
  std::vector<Term> terms;
  double scale = 1;
  std::string unit;
  bool level = false;      ///< The value is a reading, not a count: take no differences.
  std::string path;        ///< The file that holds it, or its field in the telemetry.
  std::uint64_t wrap = 0;  ///< A file's count returns to 0 on reaching this; 0 if it never does.
  bool cpu_clock = false;  ///< See CounterSpec.
  std::vector<std::string> open_terms;  ///< Those that the kernel leaves to the user.
};

/// The terms and the named events of a PMU. PMUs of one family usually share one.
struct PmuFormat {
  std::map<std::string, BitField> terms;
  std::map<std::string, Alias> aliases;
};

/// One piece of hardware that holds counters: a CPU, a memory channel, a link, a device.
struct Box {
  CpuId cpu;  ///< Where perf opens its events.
  /// Tells it from its family's other boxes in the socket: the kernel's number for the PMU, or its
  /// position in the socket where the kernel numbers across sockets.
  int number = 0;
  /// All that is true of its place: socket, numa_node, cpu, channel, link, device and so on.
  Labels labels;
  std::optional<SourceKind> kind;    ///< How it is reached, where its PMU's kind does not tell.
  std::string root_bus;              ///< Of a PCIe stack, as "0000:16", where known.
  std::optional<CpuId> file_reader;  ///< The CPU on which the driver of a file reads its register.
};

/// A box that exists and is not read, because the kernel would read it on an isolated CPU.
struct IsolatedBox {
  Labels labels;  ///< Of the place that is left without it.
  /// Sums over cores go on without the isolated ones. Any other sum would be too low.
  bool spoils_sums = true;
};

/// A fixed counter, which takes an event off the general counters.
struct FixedCounter {
  std::uint64_t config = 0;
  bool watchdog = false;                ///< The NMI watchdog takes it.
  std::optional<std::uint64_t> leader;  ///< The config of the event that must lead its group.

  bool operator==(const FixedCounter&) const = default;
};

/// What a kind of box can do. It comes from the platform file.
struct Limits {
  int counters = 0;  ///< General counters; 0 if unknown, and then each event is a group.
  std::vector<FixedCounter> fixed;
  bool free_running = false;  ///< Its events take no counter, so any number can be read together.
  bool one_filter = false;    ///< Events run together only if they agree on config1.
  /// Event codes (the low byte of config) that only some general counters can count.
  std::map<std::uint64_t, std::uint32_t> restricted;
  /// Event codes of AMD's cores that take an even counter and the one after it.
  std::vector<int> paired;
  double max_rate = 0;               ///< More counts a second than this are a fault; 0 is no limit.
  std::optional<Duration> wraps_in;  ///< Reads further apart than this can miss a wrap.
  Duration refresh{};  ///< Readings closer together than this would be a side channel.
  /// The driver may let a count of energy fall by the counter's range.
  bool falls_at_wrap = false;
  /// A counter of this many bits stops when it is full, unless it is opened anew; 0 if it does not.
  int sticks_at_bits = 0;
  /// The driver stops every counter when anyone closes an event. This code never rests otherwise.
  std::optional<int> always_moves;

  bool operator==(const Limits&) const = default;
};

/// A kernel PMU, or something else that holds counters, described in the same way.
struct Pmu {
  std::string name;    ///< "uncore_imc_3", "cpu_atom"
  std::string family;  ///< "uncore_imc", "cpu"
  SourceKind kind;
  std::shared_ptr<const PmuFormat> format;
  Limits limits;
  Quirks quirks;
  std::vector<Box> boxes;
  std::vector<IsolatedBox> isolated;
  std::optional<Error> fault;    ///< Why nothing may be counted on it.
  std::optional<Error> partial;  ///< Why a sum over its family's boxes is only part of the whole.

  /// The two backends, for what is true of the kernel's drivers or of the registers alone.
  bool is_perf() const { return std::holds_alternative<PerfSpec>(kind); }
  bool is_direct() const { return std::holds_alternative<DirectSpec>(kind); }
};

}  // namespace pmu
