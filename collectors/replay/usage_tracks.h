#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/replay/recording.h"

namespace pmu {

/// Keeps what a source books to cgroups as tracks of their own, one for each cgroup and set of
/// CPUs. Each is named after the source, and its first counter is the time on the CPU.
class UsageTracks {
 public:
  /// Call it after each reading of `source`, with what that reading booked.
  void add(const Track& source, const std::vector<CgroupUsage>& usage);
  void append_to(std::vector<Track>& tracks) const;

 private:
  std::map<std::string, Track> tracks_;
  Duration ends_at_{};
};

/// What the names of a source's tracks of usage start with.
std::string usage_prefix(const std::string& source);

/// Whose usage a track with that prefix has. Nothing if the rest of its name is damaged.
std::optional<CgroupUsage> usage_named(std::string_view rest);

}  // namespace pmu
