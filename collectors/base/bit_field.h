#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pmu {

inline constexpr std::uint64_t kLowHalf = 0xffffffff;

/// Where a term goes in an event's configuration, as in a sysfs format file.
struct BitField {
  int word = 0;            ///< 0 for config, 1 for config1, and so on.
  std::uint64_t mask = 0;  ///< Need not be contiguous.

  bool operator==(const BitField&) const = default;
};

/// Reads "config1:8-15,32-57".
std::optional<BitField> parse_bit_field(std::string_view text);

/// Deals the bits of `value`, lowest first, into the bits of `mask`. Nothing if it is too wide.
std::optional<std::uint64_t> deposit_bits(std::uint64_t value, std::uint64_t mask);

/// The reverse of deposit_bits.
std::uint64_t extract_bits(std::uint64_t word, std::uint64_t mask);

}  // namespace pmu
