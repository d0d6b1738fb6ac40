#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pmu {

/// In a formula, the length of the interval in seconds.
inline constexpr std::string_view kDurationName = "duration_time";

/// An arithmetic expression, whichever dialect it was written in.
struct Formula {
  enum class Op {
    kNumber,       ///< NaN stands for "not available".
    kName,         ///< An event, a probe, a role or kDurationName.
    kConstant,     ///< A fact about the machine, or an option: `#name`, in lower case here.
    kHasEvent,     ///< 1 if the machine can count the event `name`, else 0.
    kSourceCount,  ///< The number of boxes that are summed for the event `name`.
    kNegate,
    kSquareRoot,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,        ///< NaN when the divisor is 0.
    kDivideOrZero,  ///< 0 when the divisor is 0.
    kRemainder,
    kMin,
    kMax,
    kLess,
    kGreater,
    kLessOrEqual,
    kGreaterOrEqual,
    kAnd,
    kOr,
    kXor,
    kIf,  ///< The operands are the condition, then the values for true and for false.
  };

  Op op = Op::kNumber;
  double number = 0;
  std::string name;
  std::vector<Formula> operands;  ///< One for kNegate and kSquareRoot, three for kIf, else two.

  static Formula of(double value) { return {.number = value}; }
  static Formula named(std::string text) { return {.op = Op::kName, .name = std::move(text)}; }

  bool operator==(const Formula&) const = default;
};

/// One operator's result. NaN in gives NaN out. Not for leaves or kIf.
double apply(Formula::Op op, double left, double right);

/// Works out all that is known without counting, and drops the branches that cannot be taken.
Formula simplify(Formula formula);

/// The formula with each leaf that equals `leaf` replaced.
Formula replace(Formula formula, const Formula& leaf, const Formula& replacement);

/// The kName leaves, each once, in order of appearance.
std::vector<std::string> names_in(const Formula& formula);

/// Whether it is a sum of names times numbers, kDurationName not among them. Simplify it first.
bool is_linear(const Formula& formula);

}  // namespace pmu
