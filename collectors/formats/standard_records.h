#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/formats/json_records.h"

namespace pmu {

/// The events and metrics that Arm's architecture defines, to which a core's files refer by
/// "ArchStdEvent".
class StandardRecords {
 public:
  void add(const JsonRecord& record);
  bool empty() const { return records_.empty(); }

  /// The record, followed by the fields of the one that it refers to. If there is no such one, the
  /// reference is all that names it.
  JsonRecord complete(JsonRecord record) const;

 private:
  std::map<std::string, std::vector<std::pair<std::string, std::string>>> records_;
};

}  // namespace pmu
