#include "collectors/sets/shape.h"

#include <algorithm>
#include <optional>

namespace pmu {
namespace {

using Op = Formula::Op;

/// The powers of counts and of time in a product.
struct Powers {
  int counts = 0;
  int time = 0;

  bool operator==(const Powers&) const = default;
};

bool is_zero(const Formula& formula) {
  if (formula.op == Op::kDivide) return is_zero(formula.operands[0]);
  if (formula.op == Op::kMultiply) return std::ranges::any_of(formula.operands, is_zero);
  return formula.op == Op::kNumber && formula.number == 0;
}

/// Nothing for a formula that can fall while its counts rise.
std::optional<Powers> powers_of(const Formula& formula) {
  if (formula.op == Op::kNumber)
    return formula.number >= 0 ? std::optional{Powers{}} : std::nullopt;
  if (formula.op == Op::kConstant || formula.op == Op::kSourceCount) return Powers{};
  if (formula.op == Op::kName) return formula.name == kDurationName ? Powers{0, 1} : Powers{1, 0};
  if (formula.operands.size() != 2) return std::nullopt;

  const auto left = powers_of(formula.operands[0]);
  const auto right = powers_of(formula.operands[1]);
  if (!left || !right) return std::nullopt;
  switch (formula.op) {
    case Op::kAdd:
      // A box that the machine lacks has become a zero.
      if (is_zero(formula.operands[0])) return right;
      return is_zero(formula.operands[1]) || left == right ? left : std::nullopt;
    case Op::kMultiply:
      return Powers{left->counts + right->counts, left->time + right->time};
    case Op::kDivide:
    case Op::kDivideOrZero:
      if (right->counts != 0) return std::nullopt;
      return Powers{left->counts, left->time - right->time};
    default:
      return std::nullopt;
  }
}

}  // namespace

Shape shape_of(const Formula& formula) {
  const auto powers = powers_of(formula);
  if (powers == Powers{1, 0}) return Shape::kSum;
  if (powers == Powers{1, -1}) return Shape::kRate;
  if (powers == Powers{0, 1}) return Shape::kElapsed;
  return Shape::kOther;
}

}  // namespace pmu
