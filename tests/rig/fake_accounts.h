#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "collectors/host/cgroup_accounts.h"

namespace pmu::test {

/// What the BPF programs of a fake machine have booked. Any thread may call it.
class FakeAccounts {
 public:
  /// A fake group gives this as the descriptor of a cpu-clock event, and for any other event the
  /// low 16 bits of its config.
  static constexpr int kClock = 1 << 16;

  struct Run {
    int cpu = 0;
    double seconds = 1;
    std::map<std::uint64_t, double> events;  ///< How many happen, by config.
    double share = 1;                        ///< Of the time, in which the groups have counters.
  };

  std::unique_ptr<CgroupAccounts> open();

  void book(const std::vector<std::uint64_t>& lineage, const Run& run);
  void note_change();
  /// The next drain of each program says that it had no room.
  void overflow();
  std::size_t programs() const;

 private:
  class Program;

  mutable std::mutex mutex_;
  std::vector<Program*> programs_;
  std::uint64_t changes_ = 0;
};

}  // namespace pmu::test
