#include "collectors/replay/recording.h"

#include <fmt/core.h>

namespace pmu {
namespace {

std::string key_of(const CounterSpec& counter) {
  if (counter.cpu_clock) return "cpu-clock";
  if (!counter.path.empty()) return counter.path;
  const Encoding& encoding = counter.encoding;
  std::string key = fmt::format("{:#x}", encoding.config[0]);
  for (std::size_t word = 1; word < encoding.config.size(); ++word) {
    if (encoding.config[word] != 0)
      key += fmt::format(",config{}={:#x}", word, encoding.config[word]);
  }
  return key + (encoding.exclude_user ? ":k" : "") + (encoding.exclude_kernel ? ":u" : "");
}

}  // namespace

Track track_of(const SourceSpec& spec) {
  Track track{.box = spec.box()};
  for (const auto& counter : spec.counters) track.counters.push_back(key_of(counter));
  return track;
}

}  // namespace pmu
