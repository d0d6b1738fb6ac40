#include "collectors/opener/engine/own_filters.h"

namespace pmu::direct {

constexpr int kFilterBytes = 4;

OwnFilters::~OwnFilters() {
  if (held_.empty() || !control_.still_ours().value_or(false) || !still_ours().value_or(false))
    return;
  for (const Held& filter : held_) {
    if (filter.kept != filter.found)
      (void)registers_.write(filter.offset, kFilterBytes, filter.found);
  }
}

Result<void> OwnFilters::set(std::uint64_t offset, std::uint64_t value) {
  const auto found = registers_.read_any(offset, kFilterBytes);
  if (!found) return found.error();
  auto kept = found;
  if (*found != value) {
    if (auto written = registers_.write(offset, kFilterBytes, value); !written) return written;
    kept = registers_.read_any(offset, kFilterBytes);
    if (!kept) return kept.error();
  }
  held_.push_back({offset, *found, *kept});
  return {};
}

Result<bool> OwnFilters::still_ours() {
  for (const Held& filter : held_) {
    const auto value = registers_.read_any(filter.offset, kFilterBytes);
    if (!value) return value.error();
    if (*value != filter.kept) return false;
  }
  return true;
}

}  // namespace pmu::direct
