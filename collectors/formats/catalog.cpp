#include "collectors/formats/catalog.h"

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

template <typename Entry>
std::vector<const Entry*> look_up(const auto& index, const std::vector<Entry>& entries,
                                  std::string_view name) {
  std::vector<const Entry*> found;
  if (const auto places = index.find(to_lower(name)); places != index.end()) {
    for (const std::size_t place : places->second) found.push_back(&entries[place]);
  }
  return found;
}

}  // namespace

void Catalog::add(CatalogEvent event) {
  auto& places = event_index_[to_lower(event.event.name)];
  const auto same_pmu = [&](std::size_t i) { return events_[i].event.pmu == event.event.pmu; };
  if (std::ranges::any_of(places, same_pmu)) return;
  places.push_back(events_.size());
  events_.push_back(std::move(event));
}

void Catalog::add(CatalogMetric metric) {
  auto& places = metric_index_[to_lower(metric.name)];
  const auto same_pmu = [&](std::size_t i) { return metrics_[i].pmu == metric.pmu; };
  if (std::ranges::any_of(places, same_pmu)) return;
  places.push_back(metrics_.size());
  metrics_.push_back(std::move(metric));
}

void Catalog::add_latency(std::string_view event, double cycles) {
  latencies_.emplace(to_lower(event), cycles);
}

std::vector<const CatalogEvent*> Catalog::find_events(std::string_view name) const {
  return look_up(event_index_, events_, name);
}

std::vector<const CatalogMetric*> Catalog::find_metrics(std::string_view name) const {
  return look_up(metric_index_, metrics_, name);
}

std::vector<const CatalogMetric*> Catalog::find_group(std::string_view name) const {
  const std::string wanted = to_lower(name);
  std::vector<const CatalogMetric*> members;
  const auto is_wanted = [&](const std::string& group) { return to_lower(group) == wanted; };
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    if (i == users_metrics_ && !members.empty()) break;
    const CatalogMetric& metric = metrics_[i];
    if (std::ranges::any_of(metric.groups, is_wanted) ||
        (!metric.level.empty() && is_wanted("TopdownL" + metric.level))) {
      members.push_back(&metric);
    }
  }
  return members;
}

const CatalogMetric* Catalog::parent_of(const CatalogMetric& metric) const {
  constexpr std::string_view kEnding = "_group";
  std::vector<std::string> names{metric.parent};
  for (const std::string& group : metric.groups) {
    if (group.ends_with(kEnding)) names.push_back(group.substr(0, group.size() - kEnding.size()));
  }
  for (const std::string& name : names) {
    for (const CatalogMetric* found : find_metrics(name)) {
      if (found != &metric && found->pmu == metric.pmu) return found;
    }
  }
  return nullptr;
}

std::optional<double> Catalog::latency(std::string_view event) const {
  const auto found = latencies_.find(to_lower(event));
  if (found == latencies_.end()) return std::nullopt;
  return found->second;
}

}  // namespace pmu
