#pragma once

#include <map>
#include <memory>
#include <vector>

#include "collectors/model/snapshot.h"
#include "daemon/history/block.h"

namespace pmu {

/// The block that one collector's samples are being added to. Series may come and go within it.
class OpenBlock {
 public:
  /// `head` has the times of the first sample. Row 0 is taken from `before`, if that ends just
  /// before it.
  OpenBlock(BlockHead head, const OpenBlock* before);

  /// Whether a sample at these times falls on a later row. After a step of the clock it does not.
  bool has_a_row_for(const BlockHead& sample) const;
  void add(const BlockHead& sample, const Snapshot& snapshot);

  const BlockHead& head() const { return head_; }
  const std::vector<SeriesName>& names() const { return names_; }
  Block pack() const { return pack_block(head_, names_, columns_); }

 private:
  std::size_t column_of(const SeriesName& name);

  BlockHead head_;
  std::vector<SeriesName> names_;
  std::vector<Column> columns_;
  std::map<SeriesName, std::size_t> numbers_;
  std::shared_ptr<const Layout> layout_;  // Of the latest sample.
  std::vector<std::size_t> columns_of_layout_;
};

}  // namespace pmu
