#include "collectors/model/source_spec.h"

#include <fmt/core.h>

#include "collectors/base/text.h"

namespace pmu {

bool BpfSpec::operator==(const BpfSpec& other) const {
  return collector == other.collector && wiring->cpus == other.wiring->cpus;
}

std::string SourceSpec::box() const {
  const std::string place = std::visit([](const auto& spec) { return spec.place(); }, kind);
  return std::string{trim(fmt::format("{} {} {}", pmu, cpu.value, place))};
}

}  // namespace pmu
