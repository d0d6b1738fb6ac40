#include "collectors/host/cgroups.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr std::string_view kMountPoint = "/sys/fs/cgroup";
constexpr std::string_view kMountPointBesideV1 = "/sys/fs/cgroup/unified";
constexpr std::string_view kAnyLevels = "**";

/// Matches a list of patterns against a path, a level at a time, so that the search enters only
/// the folders that can lead to a match.
class Matcher {
 public:
  /// Pairs of a pattern and the number of its levels that the path so far has used.
  using Progress = std::set<std::pair<std::size_t, std::size_t>>;

  Matcher(const std::vector<std::string>& patterns, const std::string& mount_point) {
    for (const std::string& text : patterns) {
      std::string_view pattern = trim(text);
      if (pattern.empty()) continue;
      passes_over_.push_back(pattern.starts_with('!'));
      if (passes_over_.back()) pattern.remove_prefix(1);
      if (pattern.starts_with(mount_point)) pattern.remove_prefix(mount_point.size());
      auto& levels = patterns_.emplace_back();
      for (const auto level : split(pattern, '/')) {
        if (!level.empty()) levels.emplace_back(level);
      }
    }
  }

  Progress at_root() const {
    Progress progress;
    for (std::size_t pattern = 0; pattern < patterns_.size(); ++pattern) add(progress, pattern, 0);
    return progress;
  }

  Progress enter(const Progress& before, const std::string& name) const {
    Progress after;
    for (const auto& [pattern, used] : before) {
      if (used == patterns_[pattern].size()) continue;
      const std::string& level = patterns_[pattern][used];
      // systemd's names are full of backslashes, so those are plain text.
      if (::fnmatch(level.c_str(), name.c_str(), FNM_NOESCAPE) != 0) continue;
      add(after, pattern, level == kAnyLevels ? used : used + 1);
    }
    return after;
  }

  std::optional<std::size_t> first_match(const Progress& progress) const {
    std::optional<std::size_t> first;
    for (const auto& [pattern, used] : progress) {
      if (used != patterns_[pattern].size()) continue;
      if (passes_over_[pattern]) return std::nullopt;
      if (!first) first = pattern;
    }
    return first;
  }

  bool can_go_on(const Progress& progress) const {
    return std::ranges::any_of(
        progress, [&](const auto& each) { return each.second < patterns_[each.first].size(); });
  }

 private:
  void add(Progress& progress, std::size_t pattern, std::size_t used) const {
    const auto& levels = patterns_[pattern];
    for (; used < levels.size() && levels[used] == kAnyLevels; ++used) {
      progress.emplace(pattern, used);
    }
    progress.emplace(pattern, used);
  }

  std::vector<std::vector<std::string>> patterns_;
  std::vector<bool> passes_over_;
};

class Search {
 public:
  Search(Host& host, const CgroupPatterns& patterns, const std::string& mount_point)
      : host_(host),
        mount_point_(mount_point),
        wanted_(patterns.wanted, mount_point),
        excluded_(patterns.excluded, mount_point) {}

  WorkloadList run() && {
    visit({.wanted = wanted_.at_root(), .excluded = excluded_.at_root()});
    for (auto& [claim, cgroup] : matches_) found_.counted.push_back(std::move(cgroup));
    return std::move(found_);
  }

 private:
  struct Place {
    std::string path;  // Empty for the root.
    std::uint64_t id = 0;
    Matcher::Progress wanted;
    Matcher::Progress excluded;
    bool inside_a_match = false;
  };

  void visit(const Place& place) {
    if (excluded_.first_match(place.excluded)) return;
    const auto pattern = wanted_.first_match(place.wanted);
    if (pattern && place.inside_a_match) ++found_.nested;
    if (pattern && !place.inside_a_match) {
      matches_.emplace(std::pair{*pattern, place.id},
                       Workload{place.path.empty() ? "/" : place.path, mount_point_ + place.path,
                                place.id, *pattern});
    }
    if (!wanted_.can_go_on(place.wanted)) return;

    // A cgroup can be removed at any moment, and then it has no children.
    auto children = host_.list_subfolders(mount_point_ + place.path).value_or({});
    std::ranges::sort(children, {}, &Subfolder::id);
    for (const auto& [name, id] : children) {
      found_.cut_short = ++searched_ > kMostCgroupsSearched;
      if (found_.cut_short) return;
      if (place.path.size() + 1 + name.size() > kLongestCgroupName) continue;
      visit({place.path + "/" + name, id, wanted_.enter(place.wanted, name),
             excluded_.enter(place.excluded, name), place.inside_a_match || pattern.has_value()});
    }
  }

  Host& host_;
  std::string mount_point_;
  Matcher wanted_;
  Matcher excluded_;
  std::multimap<std::pair<std::size_t, std::uint64_t>, Workload> matches_;  // By pattern and age.
  WorkloadList found_;
  std::size_t searched_ = 0;
};

std::optional<std::string> find_mount_point(Host& host) {
  for (const std::string_view candidate : {kMountPoint, kMountPointBesideV1}) {
    if (host.read_file(std::string{candidate} + "/cgroup.controllers"))
      return std::string{candidate};
  }
  return std::nullopt;
}

}  // namespace

std::string find_some_cgroup(Host& host) {
  const auto root = find_mount_point(host);
  const auto children = root ? host.list_subfolders(*root).value_or({}) : std::vector<Subfolder>{};
  return children.empty() ? "" : *root + "/" + std::ranges::min(children, {}, &Subfolder::id).name;
}

WorkloadList find_cgroups(Host& host, const CgroupPatterns& patterns) {
  if (const auto root = find_mount_point(host)) return Search{host, patterns, *root}.run();
  return {.problem = Error{Reason::kNotPresent, "cgroup v2 is not mounted at /sys/fs/cgroup",
                           "boot with systemd.unified_cgroup_hierarchy=1; in a container, mount "
                           "the host's /sys with all that is below it"}};
}

}  // namespace pmu
