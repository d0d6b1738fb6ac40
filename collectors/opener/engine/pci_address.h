#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pmu::direct {

struct PciAddress {
  int segment = 0;
  int bus = 0;
  int device = 0;
  int function = 0;

  /// Reads "0000:7e:02.1".
  static std::optional<PciAddress> parse(std::string_view text);
  static PciAddress unpack(std::uint64_t packed);

  /// Segment, bus, device and function, in 8 + 5 + 3 bits below the segment.
  std::uint64_t packed() const;
  std::string text() const;
  std::string bus_text() const;  ///< "0000:7e"
  /// Its folder in sysfs.
  std::string folder() const;

  auto operator<=>(const PciAddress&) const = default;
};

}  // namespace pmu::direct
