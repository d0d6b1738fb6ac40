#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/reading.h"
#include "collectors/model/source_spec.h"
#include "tests/rig/fake_machine.h"

namespace pmu::test {

/// Chooses events. What it leaves out matches anything.
struct Select {
  std::string pmu;  ///< A PMU, or a family.
  std::optional<std::uint64_t> config;
  std::optional<int> socket;
  std::optional<int> cpu;
  std::string cgroup;  ///< Its folder.

  Select box(int number) const { return {pmu + "_" + std::to_string(number), config, socket, cpu}; }
  Select on_socket(int id) const { return {pmu, config, id, cpu, cgroup}; }
  Select on_cpu(int id) const { return {pmu, config, socket, id, cgroup}; }
  Select in_cgroup(const std::string& folder) const { return {pmu, config, socket, cpu, folder}; }

  bool operator==(const Select&) const = default;
};

/// Whether the group holds counters that another tool might want.
bool takes_counters(const PerfGroupSpec& spec);

/// An open perf group. A cgroup runs all the time, with counters of its own, and its times stand
/// still.
struct OpenGroup {
  PerfGroupSpec spec;
  FakeCpu cpu;
  std::vector<int> box;
  Reading reading;
  std::vector<double> rates;
  std::vector<double> fractions;  ///< Of a count, carried to the next step.
  double own_share = 1;           ///< Of the time, beside our other groups.
  double left_share = 1;          ///< Of the time, beside other tools.
  bool dead = false;
  bool silenced = false;  ///< Its times run, and its counts do not.

  bool has(const Select& select, std::size_t counter) const;
  bool has(const Select& select) const;
};

/// The kernel's side of perf_event_open. See FakeHost, which locks it, for what the calls do.
class FakePerf {
 public:
  using Handle = std::list<OpenGroup>::iterator;

  FakePerf(const FakeMachine& machine, bool watchdog) : machine_(machine), watchdog_(watchdog) {}

  Result<Handle> open(const PerfGroupSpec& spec);
  void close(Handle group);
  Result<void> read(const OpenGroup& group, Reading& reading) const;

  void advance(Duration time);
  void count(const Select& select, std::uint64_t events);
  void set_rate(const Select& select, double per_second);
  void set_share(const Select& select, double share);
  void set_time_in_guests(double share) { in_guests_ = share; }
  void deny(const Select& select, int code) { denials_.emplace_back(select, code); }
  void fail_reads(const Select& select, int code) { read_faults_.emplace_back(select, code); }
  /// Stops for good the groups whose PMU or cgroup has gone, or whose box has no online CPU.
  void stop_orphans();

  const std::list<OpenGroup>& groups() const { return groups_; }
  int free_counters(const std::string& pmu, int cpu) const;

 private:
  template <typename T>
  using Rules = std::vector<std::pair<Select, T>>;  // The last that matches holds.

  const FakePmu* find_pmu(const std::string& name) const;
  void apply_rules(OpenGroup& group) const;
  void share_box(const FakePmu& pmu, const std::vector<int>& box);

  const FakeMachine& machine_;
  bool watchdog_;
  double in_guests_ = 0;
  std::list<OpenGroup> groups_;
  Rules<double> rates_;
  Rules<double> shares_;
  Rules<int> denials_;
  Rules<int> read_faults_;
};

}  // namespace pmu::test
