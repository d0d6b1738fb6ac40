#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/formats/catalog.h"
#include "collectors/model/event.h"
#include "collectors/model/formula.h"
#include "collectors/model/labels.h"

namespace pmu {

/// The one constant that a set's formulas may still hold. It is measured, as the machine does not
/// state it.
inline constexpr std::string_view kTscRate = "system_tsc_freq";

/// One number that a set gives, in its author's name and unit.
struct SetEntry {
  enum class Kind {
    kCount,    ///< The plain count of an event that the user named.
    kInput,    ///< The plain count of an event that a formula uses.
    kScaled,   ///< An event in the unit that its file gives it.
    kFormula,  ///< A metric.
  };

  Kind kind = Kind::kFormula;
  std::string title;  ///< As the author wrote it: "Clock [MHz]".
  std::string name;   ///< The title, less any unit.
  std::string unit;
  double scale = 1;  ///< The formula times this is in `unit`.
  std::string description;
  Labels labels;
  bool has_level = false;  ///< An input is a reading, such as a temperature, and not a count.
  bool named = false;      ///< The user asked for this very one, and not for a group that has it.
  const CatalogMetric* metric = nullptr;  ///< Its record, for as long as the catalog is unchanged.
  /// Over the names in SetContents::events. Otherwise, why it cannot be had.
  Result<Formula> formula = Formula{};
};

/// What a set measures on one machine, whichever files it came from.
struct SetContents {
  std::string summary;
  std::map<std::string, Event> events;
  std::vector<SetEntry> entries;
  std::vector<std::string> warnings;
};

/// `left` `op` `right`.
Formula combine(Formula::Op op, Formula left, Formula right);

/// The mean over an event's boxes. For a reading, a sum would mean nothing.
Formula mean_of(const std::string& event);

/// Adds the time stamp counter of one CPU in each series, and gives its name.
Formula one_cpus_ticks(SetContents& contents);

/// Adds a warning unless it is there.
void warn(SetContents& contents, std::string warning);

}  // namespace pmu
