#pragma once

#include <cstdint>
#include <vector>

#include "collectors/opener/engine/claim.h"

namespace pmu::direct {

/// The filter registers that belong to one counter, and so to whoever holds its control. They are
/// not journalled: a leftover is cleared, and a cleared filter would let nothing through for the
/// next user.
class OwnFilters {
 public:
  OwnFilters(BoxRegisters& registers, Claim& control) : registers_(registers), control_(control) {}
  OwnFilters(const OwnFilters&) = delete;
  OwnFilters& operator=(const OwnFilters&) = delete;
  /// Puts back what was found, unless another tool has taken the counter.
  ~OwnFilters();

  Result<void> set(std::uint64_t offset, std::uint64_t value);
  Result<bool> still_ours();

 private:
  struct Held {
    std::uint64_t offset;
    std::uint64_t found;
    std::uint64_t kept;  // A register keeps only the bits of queues or engines that exist.
  };

  BoxRegisters& registers_;
  Claim& control_;
  std::vector<Held> held_;
};

}  // namespace pmu::direct
