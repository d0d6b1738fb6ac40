#pragma once

#include <cstdint>

#include "collectors/base/result.h"

namespace pmu::direct {

enum class Space { kMsr, kPci, kMmio };

/// One access, of a size that its space allows: 8 bytes for an MSR, 4 for PCI, either for MMIO.
struct Register {
  Space space = Space::kMsr;
  std::uint64_t device = 0;  ///< The CPU of an MSR, or the packed PciAddress.
  std::uint64_t address = 0;
  int bytes = 8;
};

/// The three ways to a register. One thread uses it.
class RegisterSpaces {
 public:
  virtual ~RegisterSpaces() = default;
  /// The MSRs of a CPU that is offline give Reason::kNotPresent.
  virtual Result<std::uint64_t> read(const Register& target) = 0;
  virtual Result<void> write(const Register& target, std::uint64_t value) = 0;
};

}  // namespace pmu::direct
