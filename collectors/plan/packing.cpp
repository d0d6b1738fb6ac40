#include "collectors/plan/packing.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "collectors/model/counter_matching.h"

namespace pmu {
namespace {

using Group = std::vector<CounterSpec>;

std::optional<std::size_t> position_in(const Group& group, const CounterSpec& counter) {
  const auto found =
      std::ranges::find_if(group, [&](const auto& each) { return each.counts_as(counter); });
  if (found == group.end()) return std::nullopt;
  return found - group.begin();
}

/// Which events one box can count at the same time.
class Capacity {
 public:
  Capacity(const Pmu& pmu, const Machine& machine)
      : pmu_(pmu),
        grouping_(rules_of(pmu.kind).grouping),
        watchdog_(machine.nmi_watchdog && pmu.family == "cpu") {
    if (grouping_ == Grouping::kByCounters && pmu.limits.free_running)
      grouping_ = Grouping::kAllTogether;
  }

  /// The general counters that are not the watchdog's.
  int available() const {
    const bool watchdog_is_general =
        watchdog_ && std::ranges::none_of(pmu_.limits.fixed, &FixedCounter::watchdog);
    return std::max(pmu_.limits.counters - (watchdog_is_general ? 1 : 0), 0);
  }

  /// Adds a counter unless it is there, and before it the leader that it needs.
  void add(Group& group, const CounterSpec& counter) const {
    if (position_in(group, counter)) return;
    const FixedCounter* fixed = fixed_for(counter);
    if (fixed != nullptr && fixed->leader) {
      CounterSpec leader{.event = "the leader of " + counter.event, .encoding = counter.encoding};
      leader.encoding.config[0] = *fixed->leader;
      add(group, leader);
      const auto at = group.begin() + static_cast<std::ptrdiff_t>(*position_in(group, leader));
      std::rotate(group.begin(), at, at + 1);
    }
    group.push_back(counter);
  }

  bool fits(const Group& group) const {
    if (group.size() == 1 || grouping_ == Grouping::kAllTogether) return true;
    if (grouping_ == Grouping::kAlone) return false;
    // Only the kernel knows which registers such an event takes, and whether it exists.
    const auto is_generic = [](const auto& each) { return each.encoding.generic_cache >= 0; };
    if (std::ranges::any_of(group, is_generic)) return false;
    const auto masks = general_masks(group);
    return pmu_.limits.counters > 0 && std::ssize(masks) <= available() && filters_agree(group) &&
           assign_counters(masks);
  }

  /// Whether no further event can join, whatever it is.
  bool is_full(const Group& group) const {
    if (grouping_ == Grouping::kAllTogether) return false;
    return !group.empty() && std::ssize(group) >= available() + std::ssize(pmu_.limits.fixed);
  }

  /// For each event that needs a general counter, the counters that can count it.
  std::vector<std::uint32_t> general_masks(const Group& group) const {
    std::vector<std::uint32_t> masks;
    std::vector<const FixedCounter*> taken;
    const auto all = static_cast<std::uint32_t>((std::uint64_t{1} << pmu_.limits.counters) - 1);
    for (const auto& counter : group) {
      if (counter.cpu_clock) continue;
      const FixedCounter* fixed = fixed_for(counter);
      if (fixed != nullptr && !(watchdog_ && fixed->watchdog) &&
          std::ranges::count(taken, fixed) == 0) {
        taken.push_back(fixed);
      } else if (fixed != nullptr && (fixed->config & 0xff) == 0) {
        masks.push_back(0);  // Its code is made up, and means nothing to a general counter.
      } else if (std::ranges::count(pmu_.limits.paired, counter.encoding.long_event_code()) > 0) {
        masks.insert(masks.end(), {all & 0x55555555, all & 0xaaaaaaaa});
      } else {
        masks.push_back(counter.counters == 0 ? all : counter.counters & all);
      }
    }
    return masks;
  }

 private:
  const FixedCounter* fixed_for(const CounterSpec& counter) const {
    const auto& fixed = pmu_.limits.fixed;
    const auto found = std::ranges::find(fixed, counter.encoding.config[0], &FixedCounter::config);
    return found == fixed.end() ? nullptr : &*found;
  }

  /// A core has two registers for offcore responses, and one for each other event that takes a
  /// value in config1.
  bool extra_registers_suffice(const Group& group) const {
    const auto& offcore_events = pmu_.quirks.offcore_events;
    std::map<int, std::set<std::uint64_t>> values;
    for (const auto& counter : group) {
      if (counter.encoding.config[1] == 0) continue;
      const int code = counter.encoding.event_code();
      const bool offcore = std::ranges::count(offcore_events, code) > 0;
      auto& held = values[offcore ? offcore_events.front() : code];
      held.insert(counter.encoding.config[1]);
      if (held.size() > (offcore ? 2 : 1)) return false;
    }
    return true;
  }

  bool filters_agree(const Group& group) const {
    if (pmu_.family == "cpu") return extra_registers_suffice(group);
    std::uint64_t filter = 0;
    for (const auto& counter : group) {
      const std::uint64_t own = counter.encoding.config[1];
      if (pmu_.limits.one_filter && own != 0 && filter != 0 && own != filter) return false;
      if (own != 0) filter = own;
    }
    return true;
  }

  const Pmu& pmu_;
  Grouping grouping_;
  bool watchdog_;
};

/// The sites of one bundle on one box.
struct Part {
  std::size_t bundle;
  std::vector<const Site*> sites;
};

/// The groups of one box.
class BoxPacker {
 public:
  BoxPacker(const Pmu& pmu, const Machine& machine) : capacity_(pmu, machine) {}

  /// Gives the group that now has all the sites, or nothing if no group can.
  std::optional<std::size_t> put(const std::vector<const Site*>& sites) {
    std::optional<std::size_t> best;
    Group best_group;
    std::size_t least_added = 0;
    groups_.emplace_back();
    for (const std::size_t i : candidates_for(sites)) {
      Group group = groups_[i];
      for (const Site* site : sites) capacity_.add(group, site->counter);
      const std::size_t added = group.size() - groups_[i].size();
      if ((best && added >= least_added) || !capacity_.fits(group)) continue;
      best = i;
      best_group = std::move(group);
      least_added = added;
    }
    if (best) replace(*best, std::move(best_group));
    if (groups_.back().empty()) groups_.pop_back();
    return best;
  }

  /// An event by itself always gets a group, and the kernel has the last word on it.
  std::size_t put_alone(const Site* site) {
    if (const auto group = put({site})) return *group;
    Group alone;
    capacity_.add(alone, site->counter);
    groups_.emplace_back();
    replace(groups_.size() - 1, std::move(alone));
    return groups_.size() - 1;
  }

  const std::vector<Group>& groups() const { return groups_; }
  const Capacity& capacity() const { return capacity_; }

 private:
  /// The groups that have one of the events, and the latest ones that have room. To try every group
  /// for every event would take quadratic time.
  std::set<std::size_t> candidates_for(const std::vector<const Site*>& sites) const {
    constexpr std::size_t kLatestTried = 32;
    std::set<std::size_t> candidates;
    for (const Site* site : sites) {
      const auto found = holders_.find({site->counter.encoding, site->counter.path});
      if (found == holders_.end()) continue;
      std::copy_n(found->second.rbegin(), std::min(found->second.size(), kLatestTried),
                  std::inserter(candidates, candidates.end()));
    }
    const std::size_t first = groups_.size() - std::min(groups_.size(), kLatestTried);
    for (std::size_t i = first; i < groups_.size(); ++i) {
      if (!capacity_.is_full(groups_[i])) candidates.insert(i);
    }
    return candidates;
  }

  void replace(std::size_t i, Group group) {
    groups_[i] = std::move(group);
    for (const CounterSpec& counter : groups_[i])
      holders_[{counter.encoding, counter.path}].insert(i);
  }

  Capacity capacity_;
  std::vector<Group> groups_;
  std::map<std::pair<Encoding, std::string>, std::set<std::size_t>> holders_;  // Groups, by event.
};

/// How the parts of a box fall into groups.
struct Arrangement {
  std::vector<Group> groups;
  std::vector<Placement> placements;  // For each site of each part, in turn.
  bool split_a_part = false;
  int counters = 0;
  int available = 0;
};

Arrangement arrange(const std::vector<Part>& parts, const Pmu& pmu, const Machine& machine) {
  Arrangement arranged;
  BoxPacker packer{pmu, machine};
  for (const auto& part : parts) {
    const auto shared = packer.put(part.sites);
    arranged.split_a_part |= !shared && pmu.limits.counters > 0;
    for (const Site* site : part.sites) {
      arranged.placements.push_back({.source = shared ? *shared : packer.put_alone(site)});
    }
  }
  arranged.groups = packer.groups();
  // A leader can arrive late and move the others, so positions are known only now.
  auto placement = arranged.placements.begin();
  for (const auto& part : parts) {
    for (const Site* site : part.sites) {
      placement->counter = *position_in(arranged.groups[placement->source], site->counter);
      ++placement;
    }
  }
  for (const auto& group : arranged.groups) {
    arranged.counters += static_cast<int>(packer.capacity().general_masks(group).size());
  }
  arranged.available = packer.capacity().available();
  return arranged;
}

/// Whether two boxes want the same events of the same hardware, as the CPUs of a machine do.
bool are_alike(const std::vector<Part>& left, const std::vector<Part>& right) {
  const Pmu& one = *left.front().sites.front()->pmu;
  const Pmu& other = *right.front().sites.front()->pmu;
  return one.kind.index() == other.kind.index() && one.limits == other.limits &&
         std::ranges::equal(left, right, [](const Part& a, const Part& b) {
           return std::ranges::equal(a.sites, b.sites, {}, &Site::counter, &Site::counter);
         });
}

void note_use(const Site& site, const Arrangement& arranged, std::vector<UnitUse>& units) {
  auto use = std::ranges::find(units, site.pmu->family, &UnitUse::family);
  if (use == units.end()) use = units.insert(use, {.family = site.pmu->family});
  ++use->boxes;
  use->groups = std::max(use->groups, arranged.groups.size());
  if (!empty_source(site).programmable) return;
  use->counters = std::max(use->counters, arranged.counters);
  use->available = arranged.available;
}

void add_box(const std::vector<Part>& parts, const Arrangement& arranged, Packing& packing) {
  const Site& first = *parts.front().sites.front();
  const std::size_t first_source = packing.sources.size();
  for (const auto& group : arranged.groups) {
    packing.sources.push_back(empty_source(first));
    packing.sources.back().counters = group;
  }
  auto placement = arranged.placements.begin();
  for (const auto& part : parts) {
    for (const Site* site : part.sites) {
      packing.placements[part.bundle][site] = {first_source + placement->source,
                                               placement->counter};
      ++placement;
    }
  }
  packing.split_a_bundle |= arranged.split_a_part;
  note_use(first, arranged, packing.units);
}

}  // namespace

Packing pack(const std::vector<std::vector<const Site*>>& bundles, const Machine& machine) {
  std::map<const Box*, std::size_t> box_numbers;
  std::vector<std::vector<Part>> boxes;
  for (std::size_t bundle = 0; bundle < bundles.size(); ++bundle) {
    for (const Site* site : bundles[bundle]) {
      const auto [number, fresh] = box_numbers.try_emplace(site->box, boxes.size());
      auto& parts = fresh ? boxes.emplace_back() : boxes[number->second];
      if (parts.empty() || parts.back().bundle != bundle) parts.push_back({bundle});
      parts.back().sites.push_back(site);
    }
  }
  Packing packing;
  packing.placements.resize(bundles.size());
  std::map<std::string, std::pair<const std::vector<Part>*, Arrangement>> latest;  // By family.
  for (auto& parts : boxes) {
    // Large parts go first, so that the small ones find their events already there.
    std::ranges::stable_sort(parts, std::greater{},
                             [](const Part& part) { return part.sites.size(); });
    const Pmu& pmu = *parts.front().sites.front()->pmu;
    auto& [model, arranged] = latest[pmu.family];
    if (model == nullptr || !are_alike(*model, parts)) arranged = arrange(parts, pmu, machine);
    model = &parts;
    add_box(parts, arranged, packing);
  }
  return packing;
}

}  // namespace pmu
