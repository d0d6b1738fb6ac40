#pragma once

#include <string>
#include <vector>

#include "collectors/model/labels.h"

// What a person is shown of a machine at one moment, ready to draw.

namespace pmu {

struct Figure {
  std::string id;
  std::string title;
  std::string unit;  ///< A base unit such as "B/s" or "W", or "share" for a part of 1.
  double value = 0;  ///< NaN if there is none.
  std::string collector;
  double coverage = 1;  ///< Below 1, the value is an estimate.
  std::string cause;    ///< Why there is no value. Without one, the first is yet to come.
  std::string fix;
};

/// A socket, a link, a device or a workload.
struct Place {
  std::string kind;
  std::string name;  ///< Among its kind.
  std::string title;
  std::string socket;  ///< Empty if it is in none.
  std::vector<Figure> figures;

  /// Null if the place has no such figure.
  const Figure* find(std::string_view id) const {
    for (const Figure& figure : figures) {
      if (figure.id == id) return &figure;
    }
    return nullptr;
  }
};

struct CollectorRow {
  std::string name;
  std::string state;
  std::string cause;
  std::string fix;
  double coverage = 1;
};

struct Overview {
  std::string processor;  ///< With its platform, and the exporter's version.
  std::string metrics_link;
  double seconds = 0;  ///< That the rates cover.
  std::vector<std::string> notices;
  std::vector<Place> places;  ///< Within each kind of device or workload, the busiest is first.
  std::vector<CollectorRow> collectors;
};

}  // namespace pmu
