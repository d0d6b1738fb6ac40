#pragma once

#include <string_view>

#include "collectors/base/result.h"
#include "collectors/formats/catalog.h"
#include "collectors/formats/json_records.h"
#include "collectors/model/formula.h"

namespace pmu {

/// The metric in a record that has a MetricName.
CatalogMetric read_metric_record(const JsonRecord& record, std::string_view core_pmu);

/// A metric's formula as perf would have it: Intel's aliases and constants become perf's names.
Result<Formula> formula_of(const CatalogMetric& metric);

/// When a top-down metric is worth a look. Its names are metrics, before their scale is applied.
Result<Formula> threshold_of(const CatalogMetric& metric);

}  // namespace pmu
