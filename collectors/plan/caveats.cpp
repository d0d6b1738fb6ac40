#include "collectors/plan/caveats.h"

#include <algorithm>

namespace pmu {

void add_caveats(const Machine& machine, CollectorPlan& plan) {
  if (machine.mediated_pmu && std::ranges::count(plan.units, "cpu", &UnitUse::family) > 0) {
    plan.omissions.push_back(
        {.metric = "what runs inside virtual machines",
         .error = {
             Reason::kNotSupported,
             "guests are left out of the cores' counts: with KVM's enable_mediated_pmu on, no "
             "guest could start while they were counted",
             "run the exporter in the guests too, or load KVM without enable_mediated_pmu"}});
  }
  for (const UnitUse& use : plan.units) {
    const auto partial = std::ranges::find_if(
        machine.pmus, [&](const Pmu& pmu) { return pmu.family == use.family && pmu.partial; });
    if (partial != machine.pmus.end()) plan.warnings.push_back(partial->partial->message);
  }
}

}  // namespace pmu
