#include "collectors/metrics/cgroup_roster.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/host/cgroups.h"

namespace pmu {
namespace {

// So many that have ended and lost their series keep their totals, in case a unit is started again.
constexpr std::size_t kMostRemembered = 1024;
// A task that has exited can leave its CPU after its cgroup has been removed.
constexpr int kReadingsAfterTheEnd = 2;
// Without this, two cgroups that are about as busy would swap places at every reading.
constexpr double kIncumbentsAdvantage = 1.5;

}  // namespace

void CgroupRoster::admit(const Workload& cgroup, const CgroupTablePlan& plan) {
  auto found = members_.find(cgroup.name);
  if (found == members_.end()) {
    found = members_.emplace(cgroup.name, Member{CgroupName{cgroup}, CgroupTotals{plan}}).first;
  }
  Member& member = found->second;
  member.id = cgroup.id;
  member.naming.reset();
  ++member.ids;
  by_id_.emplace(cgroup.id, Known{&member});
}

void CgroupRoster::search(const CgroupTablePlan& plan) {
  const WorkloadList list = find_cgroups(host_, plan.choice.patterns);
  problem_ = list.problem;
  nested_ = list.nested;
  cut_short_ = list.cut_short;
  too_deep_ = 0;
  for (auto& [id, known] : by_id_) known.exists = false;
  for (const Workload& cgroup : list.counted) {
    if (static_cast<std::size_t>(std::ranges::count(cgroup.name, '/')) > kMostCgroupLevels) {
      ++too_deep_;
      continue;
    }
    if (!by_id_.contains(cgroup.id)) admit(cgroup, plan);
    Known& known = by_id_.at(cgroup.id);
    known = {known.member};
    known.member->pattern = cgroup.pattern;
    known.member->ended_at.reset();
  }
  const Duration now = host_.now();
  for (auto& [id, known] : by_id_) {
    if (known.exists || known.member->id != id || known.member->ended_at) continue;
    known.member->ended_at = now;
    ++newly_ended_;
  }
}

void CgroupRoster::expire_the_ended() {
  for (auto& [path, member] : members_) {
    if (member.ended_at) member.ended_at = Duration::min() / 2;
  }
}

void CgroupRoster::look_up_names(const CgroupTablePlan& plan) {
  ContainerLinks links{host_, plan.choice.container_links};
  const Duration now = host_.now();
  for (auto& [path, member] : members_) {
    if (!member.naming.is_due(now) || member.name.is_complete()) continue;
    if (member.ended_at && now - *member.ended_at > plan.choice.keep_for) continue;
    member.naming.fail(now);
    changed_ |= member.name.look_up(host_, links) && member.is_shown;
  }
}

CgroupRoster::Member* CgroupRoster::owner_of(const std::vector<std::uint64_t>& lineage) {
  // After a reload, a cgroup that no longer matches can be above one that now does.
  Member* ended = nullptr;
  for (const std::uint64_t id : lineage) {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) continue;
    if (found->second.exists) return found->second.member;
    ended = found->second.member;
  }
  return ended;
}

bool CgroupRoster::is_crowded() const { return newly_ended_ > kMostRemembered; }

void CgroupRoster::show_the_best(std::vector<Member*>& members, std::size_t cap) {
  const auto rank = [](const Member* member) {
    const double activity =
        member->totals.activity() * (member->is_shown ? kIncumbentsAdvantage : 1);
    return std::tuple{member->pattern, -activity, member->id};
  };
  if (members.size() > cap) std::ranges::sort(members, {}, rank);
  for (std::size_t place = 0; Member * member : members) {
    const bool is_shown = place++ < cap;
    changed_ |= std::exchange(member->is_shown, is_shown) != is_shown;
  }
}

void CgroupRoster::choose(const CgroupChoice& choice) {
  const Duration now = host_.now();
  std::vector<Member*> living;
  std::vector<Member*> kept;
  std::vector<Member*> expired;
  for (auto& [path, member] : members_) {
    (!member.ended_at                           ? living
     : now - *member.ended_at < choice.keep_for ? kept
                                                : expired)
        .push_back(&member);
  }
  // The ended have places of their own, so that they keep out nobody who is running.
  show_the_best(living, choice.cap);
  show_the_best(kept, choice.cap);
  show_the_best(expired, 0);
  counted_ = std::min(living.size(), choice.cap);
  skipped_ = living.size() - counted_ + kept.size() - std::min(kept.size(), choice.cap);
  forget_the_ended();
}

void CgroupRoster::forget_the_ended() {
  newly_ended_ = 0;
  for (auto entry = by_id_.begin(); entry != by_id_.end();) {
    Known& known = entry->second;
    if (known.exists || ++known.readings_since_end < kReadingsAfterTheEnd) {
      ++entry;
      continue;
    }
    --known.member->ids;
    entry = by_id_.erase(entry);
  }
  std::vector<Members::iterator> unused;
  for (auto entry = members_.begin(); entry != members_.end(); ++entry) {
    if (entry->second.ids == 0 && !entry->second.is_shown) unused.push_back(entry);
  }
  if (unused.size() <= kMostRemembered) return;
  std::ranges::sort(unused, std::greater{}, [](auto entry) { return entry->second.ended_at; });
  for (std::size_t i = kMostRemembered; i < unused.size(); ++i) members_.erase(unused[i]);
}

std::optional<Error> CgroupRoster::shortfall(const CgroupChoice& choice) const {
  if (problem_) return problem_;
  if (skipped_ > 0) {
    return Error{
        Reason::kDisabled,
        fmt::format("{} cgroups are skipped, the least busy of the last patterns: the cap is {}",
                    skipped_, choice.cap),
        "raise `collectors.cgroup.max_cgroups`, or narrow the patterns"};
  }
  if (too_deep_ > 0 || cut_short_) {
    return Error{Reason::kNotSupported,
                 cut_short_ ? "there are too many cgroups to search them all"
                            : fmt::format("{} cgroups are more than {} levels deep", too_deep_,
                                          kMostCgroupLevels),
                 "use patterns without `**`"};
  }
  return counted_ == 0 ? std::optional{no_cgroup_matches()} : std::nullopt;
}

}  // namespace pmu
