#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "collectors/base/time.h"
#include "collectors/model/labels.h"
#include "collectors/model/metric_type.h"

namespace pmu {

struct Family {
  std::string name;
  std::string help;
  MetricType type = MetricType::kCounter;
  std::vector<double> buckets;  ///< A histogram's upper bounds, without +Inf.
  std::vector<Labels> series;   ///< Text as it was found: neither escaped nor known to be UTF-8.
  std::string unit;             ///< See MetricDefinition.

  /// A histogram's values are each bucket's cumulative count, then the count of all, then the sum.
  std::size_t values_per_series() const {
    return type == MetricType::kHistogram ? buckets.size() + 2 : 1;
  }

  bool operator==(const Family&) const = default;
};

/// The series that can appear. It is shared for as long as they stay the same.
using Layout = std::vector<Family>;

/// Immutable values, ready to serve.
struct Snapshot {
  std::shared_ptr<const Layout> layout;
  /// In the layout's order, family by family. A series whose first value is NaN is absent.
  std::vector<double> values;
  Duration read_at{};  ///< On the host's clock; zero if the values come from no counter.

  /// Calls `visit` with the family, the labels and the first value of each series.
  template <typename Visit>
  void for_each_series(const Visit& visit) const {
    const double* value = values.data();
    for (const Family& family : *layout) {
      for (const Labels& labels : family.series) {
        visit(family, labels, *value);
        value += family.values_per_series();
      }
    }
  }
};

}  // namespace pmu
