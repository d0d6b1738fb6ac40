#pragma once

#include <list>
#include <memory>
#include <optional>

#include "collectors/host/host.h"
#include "collectors/opener/engine/box_hardware.h"
#include "collectors/opener/engine/freeze_watch.h"
#include "collectors/opener/engine/group.h"
#include "collectors/opener/engine/wide_counts.h"

namespace pmu::direct {

/// Shares one box among our own groups. Those that do not fit together are multiplexed.
class BoxSchedule : public std::enable_shared_from_this<BoxSchedule> {
 public:
  BoxSchedule(const Unit& unit, const LocatedBox& site, RegisterSpaces& spaces, Journal& journal,
              FreezeWatch& watch, Host& host);

  /// The group keeps this schedule alive.
  Result<std::unique_ptr<Group>> open(BoxProgram program);
  Result<bool> others_count() { return hardware_.others_count(); }

 private:
  struct Member {
    BoxProgram program;
    WideCounts counts;
    std::optional<BoxHardware::Run> run;
    bool waiting = false;          ///< For a turn, not for another tool.
    std::optional<Error> trouble;  ///< Told at its next read.
    std::optional<Error> outage;   ///< Told until it has counted for long enough again.
    Reading told;                  ///< The times of its last good read.
    Duration sampled_at{};
    Duration read_at{};
    Duration read_gap = std::chrono::seconds{1};
  };
  using Members = std::list<Member>;
  class Handle;

  Result<Reading> read(Member& member);
  static Result<void> tell_outage(Member& member);
  void close(Members::iterator member);
  Duration due() const;
  void tend();

  void start(Member& member);
  void stop(Member& member);
  void sample(Member& member);
  Result<void> read_intact(Member& member);
  void rotate();
  std::optional<Duration> turn_ends() const;

  BoxHardware hardware_;
  FreezeWatch& watch_;
  Host& host_;
  double max_rate_;
  Members members_;  // In the order in which they get counters.
  Duration turn_began_{};
};

}  // namespace pmu::direct
