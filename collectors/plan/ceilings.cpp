#include "collectors/plan/ceilings.h"

namespace pmu {
namespace {

/// The series of one family by socket, each with its position in the layout.
std::map<std::string, std::pair<std::size_t, const Labels*>> by_socket(const Layout& layout,
                                                                       const std::string& name) {
  std::map<std::string, std::pair<std::size_t, const Labels*>> found;
  std::size_t position = 0;
  for (const Family& family : layout) {
    for (const Labels& labels : family.series) {
      if (family.name == name) found[labels.at("socket")] = {position, &labels};
      ++position;
    }
  }
  return found;
}

}  // namespace

std::vector<CeilingPlan> find_ceilings(const CollectorDefinition& definition,
                                       const Layout& layout) {
  std::vector<CeilingPlan> ceilings;
  for (const MetricDefinition& metric : definition.metrics) {
    if (metric.share_of.empty()) continue;
    const auto gauges = by_socket(layout, metric.share_of);
    for (const auto& [socket, shares] : by_socket(layout, metric.name)) {
      const auto gauge = gauges.find(socket);
      if (gauge == gauges.end()) continue;
      const auto& [position, labels] = gauge->second;
      ceilings.push_back({position, shares.first, metric.share_of + braced(*labels),
                          metric.if_exceeded, !metric.series.front().times_highest});
    }
  }
  return ceilings;
}

}  // namespace pmu
