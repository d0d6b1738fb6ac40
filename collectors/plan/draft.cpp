#include "collectors/plan/draft.h"

#include <fmt/core.h>

#include <map>

namespace pmu {
namespace {

using InputsByName = std::map<std::string, std::pair<const Input*, std::vector<const Site*>>>;

void add_suffix(const std::string& suffix, Formula& formula) {
  if (formula.op == Formula::Op::kName && formula.name != kDurationName) formula.name += suffix;
  for (Formula& operand : formula.operands) add_suffix(suffix, operand);
}

/// The same event is another input in each place, so each place gets names of its own.
Formula with_own_names(Formula formula, const Draft& place, InputsByName& all) {
  const std::string suffix = fmt::format(" {}", all.size());
  for (std::size_t i = 0; i < place.inputs.size(); ++i) {
    all[place.program->inputs()[i] + suffix] = {place.inputs[i], place.sites[i]};
  }
  add_suffix(suffix, formula);
  return formula;
}

}  // namespace

Draft times_highest(const Formula& factor, const Draft& whole, const Formula& each,
                    std::span<const Draft> parts) {
  InputsByName all;
  Formula highest = with_own_names(each, parts.front(), all);
  for (const Draft& part : parts.subspan(1)) {
    highest =
        Formula{.op = Formula::Op::kMax, .operands = {highest, with_own_names(each, part, all)}};
  }
  const Formula product{.op = Formula::Op::kMultiply,
                        .operands = {highest, with_own_names(factor, whole, all)}};
  Draft draft{.program = std::make_shared<const Program>(product),
              .metric = whole.metric,
              .optional = whole.optional};
  for (const std::string& name : draft.program->inputs()) {
    draft.inputs.push_back(all.at(name).first);
    draft.sites.push_back(all.at(name).second);
  }
  return draft;
}

}  // namespace pmu
