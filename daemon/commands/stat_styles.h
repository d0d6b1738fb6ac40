#pragma once

#include <map>
#include <optional>
#include <string>

#include "collectors/model/definition.h"
#include "collectors/sets/contents.h"

namespace pmu {

/// How stat's table shows the rows of one name. CSV and JSON do not use it.
struct RowStyle {
  std::string title;
  std::string base_unit;  ///< One of Figure's units, which is written beside each number.
  double factor = 1;      ///< Of the value, as for the count of an event that stands for joules.
  bool is_count = false;
  bool adds_up = false;  ///< The sum over sockets or CPUs means something.

  std::string parent;                ///< The name above it in the top-down tree.
  std::optional<Formula> threshold;  ///< Over names, each divided by its `scale`.
  double scale = 1;
};

using RowStyles = std::map<std::string, RowStyle>;

/// For a metric of a collector, once a counter has been made its rate.
RowStyle style_of(const MetricDefinition& metric, bool is_rate);

void add_styles(const SetContents& contents, const Catalog& catalog, RowStyles& styles);

}  // namespace pmu
