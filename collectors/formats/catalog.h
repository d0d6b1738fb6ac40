#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "collectors/base/error.h"
#include "collectors/model/event.h"

namespace pmu {

struct CatalogEvent {
  Event event;
  std::string spelling;        ///< The name as its file has it.
  std::optional<Error> fault;  ///< Why its record cannot be used.
};

/// A metric whose formula is still text: of hundreds, a set parses the few that it uses.
struct CatalogMetric {
  std::string name;
  std::string origin;  ///< The file, for messages.
  std::string description;
  std::string pmu;  ///< Which kind of core it is for, on a processor that has several.
  std::vector<std::string> groups;
  std::string expression;
  double scale = 1;  ///< The formula times this is in `unit`.
  std::string unit;

  bool intel_dialect = false;
  bool topdown = false;   ///< It belongs to Intel's top-down method.
  std::string threshold;  ///< As its file has it.
  /// In Intel's dialect, its place in the top-down tree. Linux's files give that by groups.
  std::string parent;
  std::string level;
  /// In Intel's dialect, what the formula's letters stand for.
  std::map<std::string, std::string> event_aliases;
  std::map<std::string, std::string> constant_aliases;

  std::optional<Error> fault;
};

/// The events and metrics of the user's files. Names match without regard to case, and of two with
/// one name and PMU the first stands.
class Catalog {
 public:
  void add(CatalogEvent event);
  void add(CatalogMetric metric);
  void add_latency(std::string_view event, double cycles);
  /// What is added from now on is the installed catalog's, and joins no group that is there.
  void start_installed() { users_metrics_ = metrics_.size(); }
  bool has_installed() const { return users_metrics_.has_value(); }
  void warn(std::string message) { warnings_.push_back(std::move(message)); }

  const std::vector<CatalogEvent>& events() const { return events_; }
  const std::vector<CatalogMetric>& metrics() const { return metrics_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// There are several only if they are for different PMUs.
  std::vector<const CatalogEvent*> find_events(std::string_view name) const;
  std::vector<const CatalogMetric*> find_metrics(std::string_view name) const;
  std::vector<const CatalogMetric*> find_group(std::string_view name) const;
  /// The metric above this one in the top-down tree, or null.
  const CatalogMetric* parent_of(const CatalogMetric& metric) const;
  /// The typical cycles to retire an instruction with this event, as Intel publishes them.
  std::optional<double> latency(std::string_view event) const;

 private:
  using Index = std::unordered_map<std::string, std::vector<std::size_t>>;

  std::vector<CatalogEvent> events_;
  std::vector<CatalogMetric> metrics_;
  std::optional<std::size_t> users_metrics_;
  Index event_index_;
  Index metric_index_;
  std::map<std::string, double> latencies_;
  std::vector<std::string> warnings_;
};

}  // namespace pmu
