#include "collectors/plan/accelerator_filters.h"

#include "collectors/model/accelerator.h"

namespace pmu {

void open_unset_filters(const Pmu& pmu, Encoding& encoding) {
  if (pmu.family != kDsa.family && pmu.family != kIaa.family) return;
  for (const auto& [name, field] : pmu.format->terms) {
    auto& word = encoding.config.at(field.word);
    if (name.starts_with("filter_") && (word & field.mask) == 0) word |= field.mask;
  }
}

}  // namespace pmu
