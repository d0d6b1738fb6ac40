#pragma once

#include "collectors/model/formula.h"

namespace pmu {

/// What kind of quantity a formula is, to judge by its form alone.
enum class Shape {
  kSum,      ///< Counts, each times a factor that is not negative.
  kRate,     ///< Such a sum, divided by the duration.
  kElapsed,  ///< The duration, times a factor.
  kOther,
};

/// Simplify the formula first. Its names must all be counts, or kDurationName.
Shape shape_of(const Formula& formula);

}  // namespace pmu
