#include "collectors/replay/recording.h"

namespace pmu {

Track track_of(const SourceSpec& spec) {
  Track track{.box = spec.box()};
  for (const auto& counter : spec.counters) track.counters.push_back(counter.key());
  return track;
}

}  // namespace pmu
