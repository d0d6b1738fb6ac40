#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pmu {

/// When a term of an event has an effect. In every other event, the driver clears it silently.
struct TermRule {
  std::optional<std::vector<int>> events;  ///< Only with these event codes.
  std::vector<int> umasks;                 ///< Only with these, if any are given.
  int umask_bits = 0;                      ///< Only if the umask has these bits.
  std::string needs;                       ///< Only with this term set, where the PMU has it.
  bool direct_only = false;                ///< Never through the kernel's driver.
  bool selects_states = false;             ///< Its events count nothing while it is zero.
  bool zero_means_all = false;             ///< Left at zero, it is set to all ones.
  std::uint64_t absent_bits = 0;  ///< A unit with this term lacks these bits, whatever sysfs says.
};

/// What a driver does with an event that its files in sysfs do not tell.
struct Quirks {
  bool clears_unknown_bits = false;  ///< Bits of no term are dropped without an error.
  bool writes_lower_half = false;    ///< Only the low 32 bits of config reach the register.
  bool reads_on_any_cpu = false;     ///< A read from any CPU of the socket needs no interrupt.
  std::vector<int> offcore_events;   ///< Event codes that share two registers for config1.
  std::map<std::string, TermRule> terms;
};

/// The quirks of the families that match a shell pattern. The terms' names are patterns too.
struct QuirkRule {
  std::string families;
  Quirks quirks;
};

}  // namespace pmu
