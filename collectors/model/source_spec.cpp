#include "collectors/model/source_spec.h"

#include <fmt/core.h>

#include "collectors/base/text.h"

namespace pmu {

bool BpfSpec::operator==(const BpfSpec& other) const {
  return collector == other.collector && wiring->cpus == other.wiring->cpus;
}

std::string CounterSpec::key() const {
  if (cpu_clock) return "cpu-clock";
  if (!path.empty()) return path;
  std::string text = fmt::format("{:#x}", encoding.config[0]);
  if (encoding.generic_cache >= 0) text = fmt::format("cache={:#x}", encoding.generic_cache);
  if (perf_type != 0) text += fmt::format(",type={}", perf_type);
  for (std::size_t word = 1; word < encoding.config.size(); ++word) {
    if (encoding.config[word] != 0)
      text += fmt::format(",config{}={:#x}", word, encoding.config[word]);
  }
  return text + (encoding.exclude_user ? ":k" : "") + (encoding.exclude_kernel ? ":u" : "");
}

std::string SourceSpec::box() const {
  const std::string place = std::visit([](const auto& spec) { return spec.place(); }, kind);
  return std::string{trim(fmt::format("{} {} {}", pmu, cpu.value, place))};
}

}  // namespace pmu
