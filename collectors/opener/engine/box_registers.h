#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collectors/base/cpu_list.h"
#include "collectors/direct/register_map.h"
#include "collectors/opener/engine/pci_address.h"
#include "collectors/opener/engine/register_space.h"

namespace pmu::direct {

/// Where a box's registers are.
struct Place {
  Space space = Space::kMsr;
  std::uint64_t base = 0;
  PciAddress function;
  std::vector<CpuId> cpus;  ///< Those that reach its MSRs, best first.
};

/// The registers of one box, by offset and at any size, whichever space they are in.
class BoxRegisters {
 public:
  BoxRegisters(RegisterSpaces& spaces, Place place) : spaces_(&spaces), place_(std::move(place)) {}

  Space space() const { return place_.space; }

  /// `bytes` is 4 or 8. An MSR is always read whole.
  Result<std::uint64_t> read_any(std::uint64_t offset, int bytes);
  /// The same, but all ones is an error: that is what a device that is not there gives.
  Result<std::uint64_t> read(std::uint64_t offset, int bytes);
  Result<std::uint64_t> read(const Field& field);
  /// A running 64-bit counter, whose halves never tear.
  Result<std::uint64_t> read_counter(std::uint64_t offset);
  Result<void> write(std::uint64_t offset, int bytes, std::uint64_t value);

 private:
  Register target(std::uint64_t offset, int bytes, std::size_t cpu = 0) const;
  template <typename Access>
  auto on_an_online_cpu(Access access) const;
  Result<std::uint64_t> refuse_all_ones(Result<std::uint64_t> value, std::uint64_t offset,
                                        int bytes) const;

  RegisterSpaces* spaces_;
  Place place_;
};

}  // namespace pmu::direct
