#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "daemon/figures/collector_state.h"
#include "daemon/figures/overview.h"
#include "daemon/figures/window.h"

namespace pmu {

/// A family, and the collector that has it.
struct Metric {
  const char* collector;
  const char* family;
};

/// Works out the figures of one place, and finds the cause of each that is not measured.
class PlaceReader {
 public:
  /// `where` are the labels that the place's series have.
  PlaceReader(const RateWindow& window, const std::vector<CollectorState>& states, Place place,
              Labels where);

  /// These are for the formulas given to add(). Each is NaN if any series is.
  double rate(Metric metric, const Labels& more = {});
  double value(Metric metric, const Labels& more = {});
  double highest_rate(Metric metric, const Labels& more = {});
  double highest_value(Metric metric, const Labels& more = {});

  /// Whether any such series is planned, measured or not.
  bool has(Metric metric, const Labels& more = {}) const { return !planned(metric, more).empty(); }
  std::vector<RateWindow::Series> planned(Metric metric, const Labels& more = {}) const;

  void add(std::string id, std::string title, std::string unit,
           const std::function<double()>& formula);
  Place finish() && { return std::move(place_); }

 private:
  struct Lack {
    Metric metric;
    Labels labels;
    bool is_starting;  // It is measured, but only once so far.
  };

  double combine(Metric metric, const Labels& more, double RateWindow::Series::* field,
                 bool highest);
  void explain(const Lack& lack, Figure& figure) const;

  const RateWindow& window_;
  const std::vector<CollectorState>& states_;
  Place place_;
  Labels where_;
  const char* collector_ = nullptr;  // Of the figure in the making: its first input's.
  std::optional<Lack> lack_;
};

/// The share of the time for which a collector counted, or 1 if that is not known.
double coverage_of(const std::string& collector, const RateWindow& window);

}  // namespace pmu
