#include "collectors/survey/direct_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "collectors/base/text.h"

namespace pmu {
namespace {

bool direct_would_mend(const Error& error) { return error.cause == Cause::kNeedsDirectAccess; }

bool direct_would_help(const CollectorPlan& collector) {
  if (collector.problem) return collector.enabled && direct_would_mend(*collector.problem);
  return std::ranges::any_of(collector.omissions, [](const Omission& omission) {
    return !omission.optional && direct_would_mend(omission.error);
  });
}

std::string names_of(const Plan& plan, const std::function<bool(const CollectorPlan&)>& chosen) {
  std::vector<std::string> names;
  for (const auto& collector : plan.collectors) {
    if (chosen(collector)) names.push_back(collector.name);
  }
  return join(names, ", ");
}

}  // namespace

void add_direct_advice(Plan& plan) {
  if (const std::string names = names_of(plan, direct_would_help); !names.empty()) {
    plan.warnings.push_back(fmt::format(
        "`backend: direct` would measure more of: {}. It needs the msr module, CAP_SYS_RAWIO, "
        "CAP_SYS_ADMIN, CAP_DAC_OVERRIDE and a kernel that is not locked down, and an MSR write "
        "taints the kernel; see docs/direct-access.md",
        names));
  }
  if (const std::string names = names_of(plan, &CollectorPlan::writes_registers); !names.empty()) {
    plan.warnings.push_back(
        fmt::format("direct access programs counters for: {}. The kernel does not know that they "
                    "are taken, and an MSR write taints it until the next boot",
                    names));
  }
}

}  // namespace pmu
