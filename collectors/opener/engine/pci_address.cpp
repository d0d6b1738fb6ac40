#include "collectors/opener/engine/pci_address.h"

#include <fmt/core.h>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"

namespace pmu::direct {

std::optional<PciAddress> PciAddress::parse(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.size() != 3) return std::nullopt;
  const auto slot = split(parts[2], '.');
  if (slot.size() != 2) return std::nullopt;

  bool valid = true;
  const auto hex = [&](std::string_view digits, std::uint64_t most) {
    const auto value = parse_unsigned("0x" + std::string{digits});
    valid = valid && value && *value <= most;
    return static_cast<int>(value.value_or(0));
  };
  const PciAddress address{hex(parts[0], 0xfffff), hex(parts[1], 0xff), hex(slot[0], 31),
                           hex(slot[1], 7)};
  return valid ? std::optional{address} : std::nullopt;
}

PciAddress PciAddress::unpack(std::uint64_t packed) {
  return {static_cast<int>(packed >> 16), static_cast<int>(packed >> 8 & 0xff),
          static_cast<int>(packed >> 3 & 31), static_cast<int>(packed & 7)};
}

std::uint64_t PciAddress::packed() const {
  return static_cast<std::uint64_t>(segment) << 16 | (bus << 8 | device << 3 | function);
}

std::string PciAddress::text() const {
  return fmt::format("{}:{:02x}.{}", bus_text(), device, function);
}

std::string PciAddress::bus_text() const { return fmt::format("{:04x}:{:02x}", segment, bus); }

std::string PciAddress::folder() const { return fmt::format("{}/{}", kPciFolder, text()); }

}  // namespace pmu::direct
