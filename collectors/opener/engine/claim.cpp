#include "collectors/opener/engine/claim.h"

namespace pmu::direct {

Result<std::unique_ptr<Claim>> Claim::acquire(BoxRegisters& registers, Journal& journal,
                                              const Writable& target) {
  const auto leftover = journal.lock(target.key);
  if (!leftover) return leftover.error();
  std::unique_ptr<Claim> claim{new Claim{registers, journal, target}};
  if (*leftover) {
    // It is cleared, not restored, so that the journal never chooses a value to write.
    claim->held_ = **leftover;
    claim->journalled_ = true;
    if (auto restored = claim->restore(); !restored) return restored.error();
  }
  const auto value = registers.read_any(target.offset, target.bytes);
  if (!value) return value.error();
  claim->found_ = claim->held_ = *value;
  return claim;
}

Claim::~Claim() {
  // If this fails the entry stays in the journal, for the next start to undo.
  (void)restore();
  journal_.unlock(target_.key);
}

Result<void> Claim::set(std::uint64_t value) {
  if (value == held_) return {};
  // The journal comes first: we can be killed between any two steps.
  if (auto noted = journal_.write(target_.key, value); !noted) return noted;
  journalled_ = true;
  held_ = value;
  if (auto written = registers_.write(target_.offset, target_.bytes, value); !written) {
    return written;
  }
  const auto kept = registers_.read_any(target_.offset, target_.bytes);
  if (!kept) return kept.error();
  // Bits that we did not set are another tool's, which wrote just after us.
  if (*kept == value || (*kept & ~value) != 0) return {};
  held_ = *kept;
  return journal_.write(target_.key, held_);
}

Result<bool> Claim::still_ours() {
  const auto value = registers_.read_any(target_.offset, target_.bytes);
  if (!value) return value.error();
  return *value == held_;
}

Result<void> Claim::restore() {
  if (!journalled_) return {};
  if (held_ != found_) {
    // Another tool may have taken over; restoring then would break its measurement.
    const auto ours = still_ours();
    if (!ours) return ours.error();
    if (*ours) {
      if (auto put = registers_.write(target_.offset, target_.bytes, found_); !put) return put;
    }
  }
  journalled_ = false;
  return journal_.write(target_.key, std::nullopt);
}

}  // namespace pmu::direct
