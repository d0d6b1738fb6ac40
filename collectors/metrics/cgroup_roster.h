#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "collectors/base/back_off.h"
#include "collectors/host/cgroup_names.h"
#include "collectors/metrics/cgroup_totals.h"

namespace pmu {

/// Every cgroup that matches, or lately did, and which of them have series. Those past the cap keep
/// totals too, so one that wins a place has all that it ever did.
class CgroupRoster {
 public:
  struct Member {
    CgroupName name;
    CgroupTotals totals;
    std::size_t pattern = 0;
    std::uint64_t id = 0;  ///< Of the latest cgroup of this path.
    std::optional<Duration> ended_at;
    bool is_shown = false;
    BackOff naming{std::chrono::milliseconds{250}, std::chrono::seconds{10}};
    int ids = 0;  ///< That still lead to it.
  };
  using Members = std::map<std::string, Member>;  ///< By path.

  explicit CgroupRoster(Host& host) : host_(host) {}

  /// Finds out which cgroups have come and gone.
  void search(const CgroupTablePlan& plan);
  /// Takes the series of all that have ended off the page at the next choose().
  void expire_the_ended();
  /// Looks for the names that are missing, ever more rarely.
  void look_up_names(const CgroupTablePlan& plan);
  /// The one that the usage of a cgroup with these ancestors belongs to, or null.
  Member* owner_of(const std::vector<std::uint64_t>& lineage);
  /// Chooses who has series, and forgets those that ended long ago. Call it after each reading.
  void choose(const CgroupChoice& choice);

  Members& members() { return members_; }
  /// Whether, since this was last called, any series has come, gone or got a name.
  bool take_changed() { return std::exchange(changed_, false); }
  /// Whether so many have ended since choose() that they should be sorted out.
  bool is_crowded() const;

  std::size_t counted() const { return counted_; }
  std::size_t skipped() const { return skipped_ + too_deep_; }
  std::size_t nested() const { return nested_; }
  /// Why some or all cgroups are missing.
  std::optional<Error> shortfall(const CgroupChoice& choice) const;

 private:
  struct Known {
    Member* member;
    bool exists = true;
    int readings_since_end = 0;
  };

  void admit(const Workload& cgroup, const CgroupTablePlan& plan);
  void show_the_best(std::vector<Member*>& members, std::size_t cap);
  void forget_the_ended();

  Host& host_;
  Members members_;
  std::unordered_map<std::uint64_t, Known> by_id_;
  std::optional<Error> problem_;
  std::size_t counted_ = 0;
  std::size_t skipped_ = 0;
  std::size_t too_deep_ = 0;
  std::size_t nested_ = 0;
  std::size_t newly_ended_ = 0;
  bool cut_short_ = false;
  bool changed_ = true;
};

}  // namespace pmu
