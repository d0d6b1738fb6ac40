#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pmu {

/// One field of an event, named as in the PMU's sysfs format folder. `config` to `config3` are
/// terms of every PMU. A later term replaces an earlier one of the same name.
struct Term {
  std::string name;
  std::uint64_t value = 0;

  bool operator==(const Term&) const = default;
};

/// Which of a PMU's boxes count an event.
enum class BoxChoice {
  kEvery,
  kOnePerSeries,      ///< A clock, which every box would count alike.
  kOnePerMachine,     ///< Something that covers the whole machine; see Machine::lead_socket.
  kOfTheOtherSocket,  ///< What one of two sockets sends is counted where it arrives.
};

/// Makes several events of one, for a box that tells its ports, links or queues apart by event.
struct Repeat {
  std::vector<std::string> labels;  ///< Each gets the values 0 to count - 1.
  int count = 0;
  std::string term;
  std::uint64_t step = 0;  ///< Added to `term` each time; 0 sets `term` to the one bit of its turn.
  std::vector<int> values;  ///< If there are any, `term` is each of these in turn.

  bool operator==(const Repeat&) const = default;
};

/// What can be counted. Every reader of event files gives this one description.
struct Event {
  std::string name;
  std::string pmu;            ///< A family ("uncore_imc") or one PMU's full name.
  std::optional<int> number;  ///< Only the family's PMU of this number; see Box::number.
  std::string alias;          ///< An event that the PMU describes itself; `terms` amend it.
  std::vector<Term> terms;
  std::vector<Term> alias_has;  ///< The alias is believed only if the kernel gives it these terms.
  /// One of perf's generic cache events, whose code the kernel chooses. It takes no terms.
  std::optional<int> generic_cache;
  bool count_user = true;
  bool count_kernel = true;
  BoxChoice boxes = BoxChoice::kEvery;
  std::optional<Repeat> repeat;
  std::uint32_t counters = 0;  ///< A bit for each general counter that can count it; 0 is any.
  /// The PMU whose group it joins on each CPU, so that one read serves both. The kernel allows that
  /// only for the events of `software` and `msr`.
  std::string read_with;

  /// It counts for both threads of a core, so a formula that uses it says nothing of one CPU.
  bool whole_core = false;
  /// In a formula the event is its count times the alias's scale, unless this is set.
  bool plain_count = false;
  /// In a formula the event is 0 where the machine has no such box, unless no input has any.
  bool zero_if_absent = false;

  /// What its file says one count is worth. Formulas do not apply it.
  double scale = 1;
  std::string unit;
  std::string description;

  bool operator==(const Event&) const = default;
};

/// An event as one PMU takes it.
struct Encoding {
  std::array<std::uint64_t, 4> config{};
  bool exclude_user = false;
  bool exclude_kernel = false;
  int generic_cache =
      -1;  ///< Unless negative, the config for PERF_TYPE_HW_CACHE, and `config` is 0.

  int event_code() const { return static_cast<int>(config[0] & 0xff); }
  /// AMD's cores have four more bits of the code, from bit 32.
  int long_event_code() const { return event_code() | static_cast<int>(config[0] >> 24 & 0xf00); }
  int umask() const { return static_cast<int>(config[0] >> 8 & 0xff); }

  auto operator<=>(const Encoding&) const = default;
};

}  // namespace pmu
