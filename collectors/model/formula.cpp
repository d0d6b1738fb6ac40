#include "collectors/model/formula.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pmu {
namespace {

using Op = Formula::Op;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

bool is_number(const Formula& formula) { return formula.op == Op::kNumber; }

void collect_names(const Formula& formula, std::vector<std::string>& names) {
  if (formula.op == Op::kName && std::ranges::find(names, formula.name) == names.end()) {
    names.push_back(formula.name);
  }
  for (const auto& operand : formula.operands) collect_names(operand, names);
}

}  // namespace

double apply(Op op, double left, double right) {
  if (std::isnan(left) || std::isnan(right)) return kNan;
  switch (op) {
    case Op::kNegate:
      return -left;
    case Op::kSquareRoot:
      return std::sqrt(left);
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return right == 0 ? kNan : left / right;
    case Op::kDivideOrZero:
      return right == 0 ? 0 : left / right;
    case Op::kRemainder:
      return std::fmod(std::trunc(left), std::trunc(right));
    case Op::kMin:
      return std::min(left, right);
    case Op::kMax:
      return std::max(left, right);
    case Op::kLess:
      return left < right ? 1 : 0;
    case Op::kGreater:
      return left > right ? 1 : 0;
    case Op::kLessOrEqual:
      return left <= right ? 1 : 0;
    case Op::kGreaterOrEqual:
      return left >= right ? 1 : 0;
    case Op::kAnd:
      return left != 0 && right != 0 ? 1 : 0;
    case Op::kOr:
      return left != 0 || right != 0 ? 1 : 0;
    case Op::kXor:
      return (left != 0) != (right != 0) ? 1 : 0;
    default:
      return kNan;
  }
}

Formula simplify(Formula formula) {
  auto& operands = formula.operands;
  for (auto& operand : operands) operand = simplify(std::move(operand));
  if (operands.empty()) return formula;

  if (formula.op == Op::kIf) {
    if (!is_number(operands[0])) return formula;
    if (std::isnan(operands[0].number)) return Formula::of(kNan);
    return std::move(operands[operands[0].number != 0 ? 1 : 2]);
  }
  if (!std::ranges::all_of(operands, is_number)) return formula;
  return Formula::of(apply(formula.op, operands.front().number, operands.back().number));
}

std::vector<std::string> names_in(const Formula& formula) {
  std::vector<std::string> names;
  collect_names(formula, names);
  return names;
}

bool is_linear(const Formula& formula) {
  const auto& operands = formula.operands;
  switch (formula.op) {
    case Op::kName:
      return formula.name != kDurationName;
    case Op::kNumber:
      return formula.number == 0;
    case Op::kNegate:
    case Op::kAdd:
    case Op::kSubtract:
      return std::ranges::all_of(operands, is_linear);
    case Op::kMultiply:
      return (is_number(operands[0]) && is_linear(operands[1])) ||
             (is_number(operands[1]) && is_linear(operands[0]));
    case Op::kDivide:
    case Op::kDivideOrZero:
      return is_number(operands[1]) && is_linear(operands[0]);
    default:
      return false;
  }
}

Formula replace(Formula formula, const Formula& leaf, const Formula& replacement) {
  if (formula.op == leaf.op && formula.name == leaf.name) return replacement;
  for (auto& operand : formula.operands) operand = replace(std::move(operand), leaf, replacement);
  return formula;
}

}  // namespace pmu
