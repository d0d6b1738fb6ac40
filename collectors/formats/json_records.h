#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "collectors/base/result.h"

namespace pmu {

inline constexpr std::size_t kJsonDepthLimit = 32;

/// Keys match whatever their letter case.
bool is_same_key(std::string_view left, std::string_view right);

/// One object of an event or metric file. Its text lasts only as long as the call that gets it.
struct JsonRecord {
  std::size_t number = 0;  ///< Its place in the file, from 1.
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  std::map<std::string, std::string> events;     ///< Intel's "Events": each alias with its name.
  std::map<std::string, std::string> constants;  ///< Intel's "Constants", likewise.

  /// A field's trimmed text, whatever the case of its key; empty if there is none.
  std::string_view operator[](std::string_view key) const;
};

/// Visits the records of a Linux file (an array) or an Intel one ("Events" or "Metrics"). Each
/// entry of a latency file's "Data" is a record whose field "LatencyOf" is its key.
Result<void> read_json_records(std::string_view text, const std::string& file_name,
                               const std::function<void(const JsonRecord&)>& visit);

}  // namespace pmu
