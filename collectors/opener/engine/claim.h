#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "collectors/opener/engine/box_registers.h"
#include "collectors/opener/engine/journal.h"

namespace pmu::direct {

/// A control or filter register of one box.
struct Writable {
  std::uint64_t offset = 0;
  int bytes = 4;
  std::string key;  ///< Its name in the journal, the same in every instance.
};

/// Holds one register against other instances, and gives it back if it is still as we left it.
class Claim {
 public:
  /// Reserves the register without changing it, except to undo what a dead instance left there.
  /// Reason::kBusy if a live one has it.
  static Result<std::unique_ptr<Claim>> acquire(BoxRegisters& registers, Journal& journal,
                                                const Writable& target);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  /// What it held when it was acquired.
  std::uint64_t found() const { return found_; }
  /// What it should hold now. Hardware may keep fewer bits than were set.
  std::uint64_t held() const { return held_; }

  Result<void> set(std::uint64_t value);
  Result<bool> still_ours();
  /// Leaves the value in place at the end, because someone else now depends on it.
  void abandon() { found_ = held_; }

 private:
  Claim(BoxRegisters& registers, Journal& journal, Writable target)
      : registers_(registers), journal_(journal), target_(std::move(target)) {}
  Result<void> restore();

  BoxRegisters& registers_;
  Journal& journal_;
  Writable target_;
  std::uint64_t found_ = 0;
  std::uint64_t held_ = 0;
  bool journalled_ = false;
};

}  // namespace pmu::direct
