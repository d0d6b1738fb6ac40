#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "collectors/opener/engine/box_program.h"
#include "collectors/opener/engine/claim.h"
#include "collectors/opener/engine/own_filters.h"

namespace pmu::direct {

/// Runs programs on one box's counters, beside whoever else is using them.
class BoxHardware {
 public:
  /// A counter that is ours and counting.
  struct LiveCounter {
    Setting setting;
    std::unique_ptr<Claim> control;
    std::unique_ptr<OwnFilters> filters;  // After the control, which it needs to its end.
    bool lost = false;
  };
  /// A shared filter that has the value we need. It has no claim if another tool set it.
  struct LiveFilter {
    std::uint64_t wanted = 0;
    std::uint64_t held = 0;
    std::unique_ptr<Claim> claim;
    bool lost = false;
  };
  /// A program in progress. Runs that need the same counter or filter share it. End it with `stop`.
  struct Run {
    std::vector<int> places;  ///< The counter of each setting.
    std::map<int, std::shared_ptr<LiveFilter>> filters;
    std::vector<std::shared_ptr<LiveCounter>> counters;
    std::vector<std::uint64_t> counts;  ///< As last read.
    bool moved = false;                 ///< Between its last two reads.
    bool known_idle = false;            ///< It stands still, and unfreezing did not change that.

    /// Another tool has changed one of its registers.
    bool lost() const;
  };

  BoxHardware(const Unit& unit, const LocatedBox& site, RegisterSpaces& spaces, Journal& journal);

  /// Nothing if our own runs are in the way, and Reason::kBusy if another tool is.
  Result<std::optional<Run>> start(const BoxProgram& program);
  void stop(Run run);

  /// Renews the run's count of each setting.
  Result<void> read(Run& run);
  /// Fails unless the registers are still as the run needs them. Call it after `read`.
  Result<void> verify(Run& run);
  /// Whether someone else is counting, and if a filter is given, perhaps through it.
  Result<bool> others_count(const Filter* filter = nullptr);

  std::vector<int> widths(const BoxProgram& program) const;
  /// Gives back what a dead instance left running.
  void undo_leftovers();

 private:
  using Reserved = std::map<int, std::unique_ptr<Claim>>;

  Result<std::optional<std::vector<int>>> reserve(const BoxProgram& program, Reserved& reserved);
  Result<std::shared_ptr<LiveFilter>> set_filter(int position, std::uint64_t value);
  Result<std::shared_ptr<LiveCounter>> set_counter(int index, const Setting& setting,
                                                   std::unique_ptr<Claim> control);
  Result<void> set_registers(const BoxProgram& program, Reserved& reserved, Run& run);
  Result<void> thaw();
  Result<void> unfreeze(std::uint64_t box_control);
  Result<bool> moves_once_unfrozen(Run& run, std::uint64_t box_control);

  const Unit& unit_;
  std::optional<std::uint64_t> box_control_;
  BoxCounters box_;
  BoxRegisters registers_;
  Journal& journal_;
  std::vector<std::weak_ptr<LiveCounter>> counters_;
  std::vector<std::weak_ptr<LiveFilter>> filters_;
};

}  // namespace pmu::direct
