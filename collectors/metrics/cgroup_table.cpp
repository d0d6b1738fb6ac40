#include "collectors/metrics/cgroup_table.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace pmu {
namespace {

// The kernel books to ids, and a cgroup's path can be learnt only while the cgroup exists.
constexpr Duration kLookForCgroupsEvery = std::chrono::milliseconds{250};
// This catches what the program cannot tell of, such as a change while the counters were yielded.
constexpr Duration kSearchAtLeastEvery = std::chrono::seconds{10};
// However many cgroups there are, the search takes at most a tenth of a CPU.
constexpr int kRestAfterASearch = 9;

using SeriesKey = std::pair<std::string, Labels>;

std::vector<SeriesKey> series_keys(const Layout& layout) {
  std::vector<SeriesKey> keys;
  for (const Family& family : layout) {
    for (const Labels& labels : family.series) keys.emplace_back(family.name, labels);
  }
  return keys;
}

bool is_measured(const SeriesPlan& series, const Tally& tally) {
  return std::ranges::all_of(series.inputs, [&](const InputPlan& input) {
    return std::ranges::all_of(
        input.operands, [&](const Operand& operand) { return tally.measured(operand.counter); });
  });
}

}  // namespace

void CgroupTable::adopt(const CgroupTablePlan& plan) {
  const auto old_keys = series_keys(plan_.layout);
  std::vector<std::optional<std::size_t>> origins;
  for (const SeriesKey& key : series_keys(plan.layout)) {
    const auto old = std::ranges::find(old_keys, key);
    origins.push_back(old == old_keys.end() ? std::nullopt
                                            : std::optional<std::size_t>{old - old_keys.begin()});
  }
  const bool has_new_patterns = plan.choice.patterns != plan_.choice.patterns;
  plan_ = plan;
  for (auto& [path, member] : roster_.members()) member.totals.change_plan(plan_, origins);
  roster_.search(plan_);
  // One that no longer matches has not ended, and its totals would stand still beside its work.
  if (has_new_patterns) roster_.expire_the_ended();
  layout_.reset();
  gauge_seconds_ = 0;
}

void CgroupTable::reconcile_with(Ledger& ledger) {
  for (auto& [path, member] : roster_.members()) {
    std::size_t position = 0;
    for (const Family& family : plan_.layout) {
      for (Labels labels : family.series) {
        labels["cgroup"] = path;
        Account* account =
            family.type == MetricType::kCounter ? ledger.find(family, labels) : nullptr;
        if (account != nullptr)
          account->values[0] = member.totals.raise(position, account->values[0]);
        ++position;
      }
    }
  }
}

bool CgroupTable::look(Feed& feed) {
  const Notice notice = feed.notice();
  // The kernel tells of a new cgroup just before its folder shows, so a second search follows.
  if (std::exchange(cgroup_changes_, notice.cgroup_changes) != notice.cgroup_changes)
    searches_wanted_ = 2;
  const Duration started = host_.now();
  if (searches_wanted_ > 0 || started >= search_by_) {
    roster_.search(plan_);
    searches_wanted_ = std::max(searches_wanted_ - 1, 0);
    search_by_ = started + kSearchAtLeastEvery;
  }
  const Duration searched = host_.now();
  if (plan_.names) roster_.look_up_names(plan_);
  next_look_ =
      started + std::max(kLookForCgroupsEvery, (searched - started) * (1 + kRestAfterASearch));
  return notice.needs_reading || roster_.is_crowded();
}

void CgroupTable::update(Feed& feed, double shortest_window) {
  look(feed);
  for (const CgroupUsage& usage : feed.take_usage()) {
    if (auto* owner = roster_.owner_of(usage.lineage)) owner->totals.add(usage);
  }
  const Window window = feed.tally().window();
  CgroupRound round{to_seconds(window.enabled), window.running < window.enabled};
  gauge_seconds_ += round.seconds;
  if (gauge_seconds_ >= shortest_window) round.gauge_seconds = std::exchange(gauge_seconds_, 0);
  for (auto& [path, member] : roster_.members()) {
    if (member.ids > 0) member.totals.settle(plan_, round);
  }
  roster_.choose(plan_.choice);
}

void CgroupTable::lay_out() {
  Layout layout = plan_.layout;
  for (Family& family : layout) {
    const std::vector<Labels> places = std::exchange(family.series, {});
    for (const auto& [path, member] : roster_.members()) {
      if (!member.is_shown) continue;
      for (const Labels& place : places) family.series.emplace_back(place)["cgroup"] = path;
    }
  }
  if (plan_.names) {
    Family& names = layout.emplace_back(*plan_.names);
    for (const auto& [path, member] : roster_.members()) {
      if (member.is_shown) names.series.emplace_back(member.name.labels())["cgroup"] = path;
    }
  }
  if (plan_.states) layout.push_back(*plan_.states);
  layout_ = std::make_shared<const Layout>(std::move(layout));
}

Snapshot CgroupTable::totals(const Tally& tally) {
  Snapshot all = snapshot(tally);
  auto value = all.values.begin();
  for (const Family& family : std::span{*all.layout}.first(plan_.layout.size())) {
    if (family.type != MetricType::kCounter) std::fill_n(value, family.series.size(), std::nan(""));
    value += std::ssize(family.series);
  }
  return all;
}

Snapshot CgroupTable::snapshot(const Tally& tally) {
  if (roster_.take_changed() || !layout_) lay_out();
  std::vector<const CgroupRoster::Member*> shown;
  for (const auto& [path, member] : roster_.members()) {
    if (member.is_shown) shown.push_back(&member);
  }
  std::vector<bool> measured;
  for (const SeriesPlan& series : plan_.series) measured.push_back(is_measured(series, tally));

  Snapshot snapshot{layout_};
  std::size_t first = 0;
  for (const Family& family : plan_.layout) {
    for (const CgroupRoster::Member* member : shown) {
      const bool has_value = family.type == MetricType::kCounter || !member->ended_at;
      for (std::size_t i = first; i < first + family.series.size(); ++i) {
        snapshot.values.push_back(measured[i] && has_value ? member->totals.value(i)
                                                           : std::nan(""));
      }
    }
    first += family.series.size();
  }
  if (plan_.names) snapshot.values.insert(snapshot.values.end(), shown.size(), 1);
  if (!plan_.states) return snapshot;
  for (const std::size_t number : {roster_.counted(), roster_.skipped(), roster_.nested()}) {
    snapshot.values.push_back(static_cast<double>(number));
  }
  return snapshot;
}

}  // namespace pmu
