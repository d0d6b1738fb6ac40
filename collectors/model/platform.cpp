#include "collectors/model/platform.h"

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

bool allows(const std::vector<int>& numbers, int number) {
  return numbers.empty() || std::ranges::find(numbers, number) != numbers.end();
}

bool has_pmus(const std::vector<std::string>& patterns, const Processor& processor) {
  return std::ranges::all_of(patterns, [&](const std::string& pattern) {
    return std::ranges::any_of(processor.pmus,
                               [&](const auto& pmu) { return fits_pattern(pattern, pmu.first); });
  });
}

}  // namespace

int exactness(const ProcessorMatch& match, const Processor& processor) {
  if ((!match.vendor.empty() && to_lower(match.vendor) != to_lower(processor.vendor)) ||
      match.family.value_or(processor.family) != processor.family ||
      !allows(match.models, processor.model) || !allows(match.steppings, processor.stepping) ||
      !has_pmus(match.pmus, processor)) {
    return -1;
  }
  return (match.vendor.empty() ? 0 : 1) + (match.family ? 1 : 0) + (match.models.empty() ? 0 : 1) +
         (match.steppings.empty() ? 0 : 1) + static_cast<int>(match.pmus.size());
}

std::string_view describe(Evidence evidence) {
  switch (evidence) {
    case Evidence::kLab:
      return "in the lab, on an emulated server";
    case Evidence::kEventList:
      return "against the vendor's event list";
    default:
      return "from documents only";
  }
}

}  // namespace pmu
