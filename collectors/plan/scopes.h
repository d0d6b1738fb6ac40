#pragma once

#include <set>
#include <string>
#include <vector>

#include "collectors/model/machine.h"
#include "collectors/plan/resolver.h"

namespace pmu {

/// The place of one series, and the sites there that feed each input of its formula.
struct Scope {
  Labels labels;
  std::vector<std::vector<const Site*>> sites;
};

struct Scopes {
  std::vector<Scope> counted;
  std::set<Labels> isolated;  ///< The places that have no series because of isolated CPUs.
};

/// Splits the inputs' sites by those of `keys` that all of them have, so a formula is evaluated at
/// its coarsest input's scope. Any other key, and numa_node, labels a scope whose sites agree on
/// it. With no inputs there is a scope for each socket.
Scopes split_into_scopes(const std::vector<const Input*>& inputs,
                         const std::vector<std::string>& keys, const Machine& machine);

}  // namespace pmu
