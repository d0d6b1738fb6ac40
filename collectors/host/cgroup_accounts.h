#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "collectors/base/cpu_list.h"
#include "collectors/base/result.h"
#include "collectors/model/reading.h"

namespace pmu {

struct AccountsShape {
  std::uint32_t columns = 1;  ///< The most counters that one CPU has.
  std::uint32_t cpus = 0;     ///< How many will be watched.
  /// The folder of any cgroup but the root, if there is one. It shows whether the kernel can tell a
  /// switch between cgroups from one within.
  std::string some_cgroup;
};

struct Bookings {
  std::vector<CgroupUsage> usage;
  std::uint64_t refused = 0;  ///< Intervals that were lost because there was no room.
};

/// Books what each CPU counts to the cgroup that runs there, for as long as it exists.
class CgroupAccounts {
 public:
  virtual ~CgroupAccounts() = default;

  /// Starts on a CPU, with the descriptor of an open perf event, or -1, for each column. The usage
  /// of CPUs with the same `first_counter` is added up.
  virtual Result<void> watch(CpuId cpu, std::uint32_t first_counter,
                             const std::vector<int>& events) = 0;
  /// All since the last call, with what the tasks that now run on these CPUs have done.
  virtual Result<Bookings> drain(const std::vector<CpuId>& cpus) = 0;
  virtual Result<Notice> notice() = 0;
};

using AccountsOpener = std::function<Result<std::unique_ptr<CgroupAccounts>>(const AccountsShape&)>;

}  // namespace pmu
