#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/time.h"
#include "collectors/model/labels.h"

namespace pmu {

/// A length of time, or a time of day since 1970.
using Milliseconds = std::chrono::milliseconds;

struct SeriesName {
  std::string family;
  bool is_total = false;
  Labels labels;

  auto operator<=>(const SeriesName&) const = default;
};

/// About a minute of one collector's samples, at equal intervals. Row 0 repeats the sample before
/// the block, so that each block gives its own rates.
struct BlockHead {
  std::string collector;
  Milliseconds first{};    ///< The time of day of row 1.
  Milliseconds started{};  ///< The same moment on the monotonic clock, which is never stepped.
  Milliseconds interval{};
  std::int64_t rows = 1;

  Milliseconds time_of(std::int64_t row) const { return first + interval * (row - 1); }
  Milliseconds last() const { return time_of(rows - 1); }
  Milliseconds ended() const { return started + (last() - first); }
};

/// A value for each row, which is NaN where nothing was measured.
using Column = std::vector<double>;

/// A block as it is kept, in memory and on disk. docs/history.md has the format.
struct Block {
  BlockHead head;
  std::string names;
  std::string values;

  std::size_t bytes() const { return names.size() + values.size(); }
};

/// A column that is shorter than the block ends in a gap.
Block pack_block(const BlockHead& head, const std::vector<SeriesName>& names,
                 const std::vector<Column>& columns);

/// Both give nothing if the block is damaged.
std::optional<std::vector<SeriesName>> unpack_names(const Block& block);
std::optional<std::vector<Column>> unpack_columns(const Block& block, std::size_t series);

}  // namespace pmu
