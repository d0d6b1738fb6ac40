#pragma once

#include "collectors/base/result.h"
#include "collectors/model/reading.h"

namespace pmu::direct {

/// The counters of one GroupSpec, on the side that reaches the registers.
class Group {
 public:
  virtual ~Group() = default;

  /// An interval that was spoilt gives one error. Later readings have it in `enabled` alone.
  virtual Result<Reading> read() = 0;

  /// When `tend` is next needed, to outrun a wrap or to multiplex.
  virtual Duration due() const = 0;
  virtual void tend() = 0;
};

}  // namespace pmu::direct
