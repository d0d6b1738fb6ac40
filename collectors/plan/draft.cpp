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

/// Halving the parts keeps the formula shallow, however many CPUs there are.
Formula combined(Formula::Op op, const Formula& each, std::span<const Draft> parts,
                 InputsByName& all) {
  if (parts.size() == 1) return with_own_names(each, parts.front(), all);
  Formula both{.op = op};
  both.operands.push_back(combined(op, each, parts.first(parts.size() / 2), all));
  both.operands.push_back(combined(op, each, parts.subspan(parts.size() / 2), all));
  return both;
}

Draft in_place_of(const Draft& whole, const Formula& formula, const InputsByName& all) {
  Draft draft{.program = std::make_shared<const Program>(formula),
              .metric = whole.metric,
              .optional = whole.optional};
  for (const std::string& name : draft.program->inputs()) {
    draft.inputs.push_back(all.at(name).first);
    draft.sites.push_back(all.at(name).second);
  }
  return draft;
}

}  // namespace

Draft sum_of_parts(const Draft& whole, const Formula& each, std::span<const Draft> parts) {
  InputsByName all;
  const Formula sum = combined(Formula::Op::kAdd, each, parts, all);
  return in_place_of(whole, sum, all);
}

Draft times_highest(const Formula& factor, const Draft& whole, const Formula& each,
                    std::span<const Draft> parts) {
  InputsByName all;
  const Formula product{.op = Formula::Op::kMultiply,
                        .operands = {combined(Formula::Op::kMax, each, parts, all),
                                     with_own_names(factor, whole, all)}};
  return in_place_of(whole, product, all);
}

std::vector<Draft> split_draft(const Draft& whole, const std::string& label) {
  std::map<std::string, Draft> parts;
  for (std::size_t input = 0; input < whole.sites.size(); ++input) {
    for (const Site* site : whole.sites[input]) {
      if (!site->labels.contains(label)) return {whole};
      Draft& part = parts.try_emplace(site->labels.at(label), Draft{whole.program, whole.inputs})
                        .first->second;
      part.sites.resize(whole.sites.size());
      part.sites[input].push_back(site);
    }
  }
  std::vector<Draft> all;
  all.reserve(parts.size());
  for (auto& [value, part] : parts) all.push_back(std::move(part));
  return all;
}

}  // namespace pmu
