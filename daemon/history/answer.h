#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "daemon/history/query.h"

namespace pmu {

inline constexpr std::size_t kMostPoints = 1'000'000;

/// One sample, or the last of those within a step.
struct Point {
  Milliseconds time;
  double value;
  float peak;  ///< Of a total's rate, or of a gauge. It is NaN if only a gap comes before.
  float mean;
};

struct Points {
  std::vector<Point> points;
  Milliseconds interval{};  ///< The longest between samples that have no gap between them.
};

struct Answer {
  Query query;
  std::map<SeriesName, Points> series;
  std::size_t points = 0;
  bool lacks_the_disk = false;  ///< What is on disk could not all be read.
};

/// Makes the answer to a query from blocks, which must come in the order in which they were taken.
class AnswerBuilder {
 public:
  explicit AnswerBuilder(Query query) : answer_{.query = std::move(query)} {}

  /// A damaged block is a gap.
  void add(const Block& block);
  /// It refuses a family that is neither in a block nor among `known`, and too many points.
  Result<Answer> finish(std::set<std::string> known) &&;

 private:
  /// One series of the answer, with what it needs while it grows.
  struct Target {
    Points* points = nullptr;
    bool is_total = false;
    std::int64_t step_number = -1;
    int rates_in_step = 0;
  };
  /// The columns of a block that are added up for one target.
  using Wiring = std::map<Target*, std::vector<std::size_t>>;
  struct Names {
    std::string packed;
    std::size_t count = 0;
    Wiring wiring;
  };

  const Names* names_of(const Block& block);
  void add_column(const BlockHead& head, const Column& column, Target& target);

  Answer answer_;
  std::map<SeriesName, Target> targets_;
  std::map<std::string, Names> latest_names_;  // By collector. Most blocks repeat them.
  std::set<std::string> families_;
  Milliseconds series_time_{};  // The length of each block, times its series.
};

}  // namespace pmu
