#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "collectors/sets/contents.h"
#include "collectors/sets/event_lookup.h"

namespace pmu {

/// Writes a catalog's metrics out in full, for one machine: other metrics, constants and branches
/// that are never taken all disappear, and the events that remain go into the set's contents.
///
/// perf evaluates a metric once for the machine and we do for each socket, so `#num_packages` and
/// its kin count what is in one series.
class MetricExpansion {
 public:
  static constexpr std::size_t kChainLimit = 32;     ///< Metrics that use one another in a row.
  static constexpr std::size_t kSizeLimit = 50'000;  ///< Operators and names, once written out.
  static constexpr int kDepthLimit = 300;            ///< Likewise, operators inside one another.

  /// The factors of a product, each with whether it divides.
  using Factors = std::vector<std::pair<const Formula*, bool>>;

  MetricExpansion(const EventLookup& lookup, SetContents& contents)
      : lookup_(lookup), contents_(contents) {}

  Result<Formula> expand(const CatalogMetric& metric);

 private:
  struct Place {
    int depth = 0;
    bool in_condition = false;

    Place deeper() const { return {depth + 1, in_condition}; }
  };

  Result<Formula> expand_metric(const CatalogMetric& metric, Place place);
  Result<Formula> expand(const Formula& formula, Place place);
  Result<Formula> expand_name(const std::string& name, Place place);
  Result<Formula> expand_constant(const std::string& name, Place place);
  Result<Formula> expand_event(const std::string& name);
  Result<Formula> expand_residency(const Factors& factors, Place place);
  Result<Event> find_event(const std::string& name) const;
  const CatalogMetric* find_metric(const std::string& name) const;

  const EventLookup& lookup_;
  SetContents& contents_;
  std::map<const CatalogMetric*, Result<Formula>> parsed_;
  std::vector<const CatalogMetric*> chain_;  // The metrics being written out, outermost first.
  std::size_t size_ = 0;
  std::vector<std::string> unknown_;  // All of them are worth a mention, not only the first.
};

}  // namespace pmu
