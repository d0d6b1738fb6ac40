#include "collectors/opener/engine/box_registers.h"

#include <fmt/core.h>

namespace pmu::direct {
namespace {}  // namespace

Register BoxRegisters::target(std::uint64_t offset, int bytes, std::size_t cpu) const {
  const std::uint64_t address = place_.base + offset;
  if (place_.space == Space::kMsr) {
    return {Space::kMsr, static_cast<std::uint64_t>(place_.cpus.at(cpu).value), address, 8};
  }
  if (place_.space == Space::kPci) return {Space::kPci, place_.function.packed(), address, 4};
  return {Space::kMmio, 0, address, bytes};
}

// It always starts from the best, so that an isolated CPU stands in no longer than it must.
template <typename Access>
auto BoxRegisters::on_an_online_cpu(Access access) const {
  auto result = access(0);
  for (std::size_t cpu = 1; cpu < place_.cpus.size(); ++cpu) {
    if (result || result.error().reason != Reason::kNotPresent) break;
    result = access(cpu);
  }
  return result;
}

Result<std::uint64_t> BoxRegisters::read_any(std::uint64_t offset, int bytes) {
  auto low =
      on_an_online_cpu([&](std::size_t cpu) { return spaces_->read(target(offset, bytes, cpu)); });
  if (!low || place_.space != Space::kPci || bytes == 4) return low;
  auto high = spaces_->read(target(offset + 4, 4));
  if (!high) return high;
  return *high << 32 | *low;
}

Result<std::uint64_t> BoxRegisters::refuse_all_ones(Result<std::uint64_t> value,
                                                    std::uint64_t offset, int bytes) const {
  const bool narrow = bytes == 4 && place_.space != Space::kMsr;
  if (!value || *value != (narrow ? kLowHalf : ~std::uint64_t{0})) return value;
  const std::string holder = place_.space == Space::kPci ? " of " + place_.function.text() : "";
  return Error{Reason::kReadFailed,
               fmt::format("register {:#x}{} reads as all ones", place_.base + offset, holder),
               "the device is off, or firmware blocks it"};
}

Result<std::uint64_t> BoxRegisters::read(std::uint64_t offset, int bytes) {
  return refuse_all_ones(read_any(offset, bytes), offset, bytes);
}

Result<std::uint64_t> BoxRegisters::read(const Field& field) {
  auto value = read(field.at, field.mask > kLowHalf ? 8 : 4);
  if (!value) return value;
  return extract_bits(*value, field.mask);
}

Result<std::uint64_t> BoxRegisters::read_counter(std::uint64_t offset) {
  if (place_.space != Space::kPci) return read(offset, 8);
  // Freezing the box would disturb its other users, so look for a carry instead.
  constexpr int kTries = 4;
  auto high = read_any(offset + 4, 4);
  for (int i = 0; high && i < kTries; ++i) {
    auto whole = read_any(offset, 8);
    if (!whole || *whole >> 32 == *high) return refuse_all_ones(std::move(whole), offset, 8);
    high = *whole >> 32;
  }
  if (!high) return high;
  return Error{Reason::kReadFailed, fmt::format("the counter at {:#x} of {} never holds still",
                                                place_.base + offset, place_.function.text())};
}

Result<void> BoxRegisters::write(std::uint64_t offset, int bytes, std::uint64_t value) {
  if (place_.space != Space::kPci || bytes == 4) {
    return on_an_online_cpu(
        [&](std::size_t cpu) { return spaces_->write(target(offset, bytes, cpu), value); });
  }
  if (auto high = spaces_->write(target(offset + 4, 4), value >> 32); !high) return high;
  return spaces_->write(target(offset, 4), value & kLowHalf);
}

}  // namespace pmu::direct
