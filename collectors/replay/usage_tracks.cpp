#include "collectors/replay/usage_tracks.h"

#include <fmt/format.h>

#include "collectors/base/text.h"

namespace pmu {

std::string usage_prefix(const std::string& source) { return source + " by "; }

void UsageTracks::add(const Track& source, const std::vector<CgroupUsage>& usage) {
  // The first reading is where the recording starts, so what it booked came before.
  for (const CgroupUsage& each : source.readings.size() > 1 ? usage : std::vector<CgroupUsage>{}) {
    const std::string name = fmt::format("{}{}/{}", usage_prefix(source.box), each.first_counter,
                                         fmt::join(each.lineage, "/"));
    Track& track = tracks_[name];
    if (track.readings.empty()) {
      track.box = name;
      track.counters = {"on-cpu"};
      const auto first = source.counters.begin() + each.first_counter;
      track.counters.insert(track.counters.end(), first, first + std::ssize(each.counts));
      track.readings = {
          {source.readings.front().enabled, {}, std::vector<Value>(track.counters.size())}};
    }
    // A track has no reading for the seconds in which its cgroup did not run.
    for (const std::size_t back : {2, 1}) {
      const Duration at = source.readings[source.readings.size() - back].enabled;
      if (track.readings.back().enabled < at)
        track.readings.push_back({at, {}, track.readings.back().values});
    }
    auto& values = track.readings.back().values;
    values[0].count += each.nanoseconds;
    for (std::size_t i = 0; i < each.counts.size(); ++i) values[1 + i].count += each.counts[i];
  }
  if (!source.readings.empty()) ends_at_ = source.readings.back().enabled;
}

void UsageTracks::append_to(std::vector<Track>& tracks) const {
  for (const auto& [name, track] : tracks_) {
    auto& readings = tracks.emplace_back(track).readings;
    if (readings.back().enabled < ends_at_)
      readings.push_back({ends_at_, {}, readings.back().values});
  }
}

std::optional<CgroupUsage> usage_named(std::string_view rest) {
  CgroupUsage usage;
  for (const std::string_view part : split(rest, '/')) {
    const auto number = parse_unsigned(part);
    if (!number) return std::nullopt;
    usage.lineage.push_back(*number);
  }
  usage.first_counter = static_cast<std::uint32_t>(usage.lineage.front());
  usage.lineage.erase(usage.lineage.begin());
  return usage;
}

}  // namespace pmu
