#include "daemon/history/open_block.h"

#include <cmath>
#include <utility>

namespace pmu {
namespace {

/// The last bits of an estimate are noise that does not compress. Rounding down keeps a total from
/// falling, and leaves it true to a millionth.
double without_noise(double total) {
  return total >= 1e9 ? std::floor(total) : std::floor(total * 0x1p20) * 0x1p-20;
}

}  // namespace

OpenBlock::OpenBlock(BlockHead head, const OpenBlock* before) : head_(std::move(head)) {
  if (before == nullptr || !before->has_a_row_for(head_) ||
      before->head_.last() + head_.interval != head_.first) {
    return;
  }
  for (std::size_t i = 0; i < before->names_.size(); ++i) {
    const Column& column = before->columns_[i];
    if (std::ssize(column) < before->head_.rows || std::isnan(column.back())) continue;
    const std::size_t own = column_of(before->names_[i]);
    columns_[own].push_back(column.back());
  }
}

bool OpenBlock::has_a_row_for(const BlockHead& sample) const {
  const Milliseconds since = sample.started - head_.started;
  return sample.interval == head_.interval && sample.first - head_.first == since &&
         since % head_.interval == Milliseconds::zero() && sample.first > head_.last();
}

std::size_t OpenBlock::column_of(const SeriesName& name) {
  const auto [entry, is_new] = numbers_.try_emplace(name, names_.size());
  if (is_new) {
    names_.push_back(name);
    columns_.emplace_back();
  }
  return entry->second;
}

void OpenBlock::add(const BlockHead& sample, const Snapshot& snapshot) {
  if (std::exchange(layout_, snapshot.layout) != snapshot.layout) {
    columns_of_layout_.clear();
    snapshot.for_each_series([&](const Family& family, const Labels& labels, double /*value*/) {
      columns_of_layout_.push_back(
          column_of({family.name, family.type == MetricType::kCounter, labels}));
    });
  }
  const std::int64_t row = 1 + (sample.first - head_.first) / head_.interval;
  head_.rows = row + 1;
  for (std::size_t i = 0; i < columns_of_layout_.size(); ++i) {
    const std::size_t own = columns_of_layout_[i];
    columns_[own].resize(row, std::nan(""));
    const double value = snapshot.values[i];
    columns_[own].push_back(names_[own].is_total ? without_noise(value) : value);
  }
}

}  // namespace pmu
