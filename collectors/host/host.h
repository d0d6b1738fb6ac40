#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/base/time.h"
#include "collectors/host/cgroup_accounts.h"
#include "collectors/model/reading.h"
#include "collectors/model/source_spec.h"

namespace pmu {

/// An open, enabled group of perf events.
class PerfGroup {
 public:
  virtual ~PerfGroup() = default;
  /// What the kernel reports, unjudged: a dissolved group gives fewer values than it was opened
  /// with.
  virtual Result<void> read(Reading& reading) = 0;
  /// Of the event at that position, for as long as the group exists.
  virtual int descriptor(std::size_t event) const = 0;
};

/// An open file that holds one integer.
class NumberFile {
 public:
  virtual ~NumberFile() = default;
  virtual Result<std::int64_t> read() = 0;
};

struct Subfolder {
  std::string name;
  /// Its inode. Below /sys a younger folder has a higher one, even under a name that is used again.
  std::uint64_t id = 0;
};

struct Privileges {
  bool perfmon = false;
  bool sys_admin = false;
  bool can_use_sudo = false;  ///< Someone other than root runs it at a shell.
};

/// The one seam to the operating system. Paths are the usual ones, below /sys and /proc. Any thread
/// may call it.
class Host {
 public:
  virtual ~Host() = default;

  virtual Result<std::string> read_file(const std::string& path) = 0;
  virtual Result<void> write_file(const std::string& path, std::string_view text) = 0;
  /// The names in a folder, sorted.
  virtual Result<std::vector<std::string>> list_folder(const std::string& path) = 0;
  /// The folders in a folder, in no order.
  virtual Result<std::vector<Subfolder>> list_subfolders(const std::string& path) = 0;
  /// A symbolic link's text.
  virtual Result<std::string> read_link(const std::string& path) = 0;

  virtual Result<std::unique_ptr<PerfGroup>> open_perf_group(const PerfGroupSpec& spec) = 0;
  virtual Result<std::unique_ptr<NumberFile>> open_number_file(const CounterSpec& spec) = 0;
  virtual Result<std::unique_ptr<CgroupAccounts>> open_cgroup_accounts(
      const AccountsShape& shape) = 0;

  /// Sends AMD's /dev/hsmp a query that has no argument, and gives the one word of its answer.
  virtual Result<std::uint32_t> ask_hsmp(int socket, std::uint32_t message) = 0;

  /// Where the calling thread runs at this moment, if that is known.
  virtual std::optional<CpuId> current_cpu() { return std::nullopt; }
  /// Calls `work`. Where it can, the calling thread runs on one of these CPUs meanwhile.
  virtual void run_on(std::span<const CpuId> /*cpus*/, const std::function<void()>& work) {
    work();
  }
  /// The same, but `work` is called only if the thread can be held on these CPUs. Tells if it was.
  virtual bool run_only_on(std::span<const CpuId> /*cpus*/, const std::function<void()>& work) {
    work();
    return true;
  }

  /// The monotonic clock.
  virtual Duration now() = 0;
  virtual void sleep(Duration duration) = 0;

  /// Those of whichever process opens the events.
  virtual Privileges privileges() = 0;
  /// Raises the limit on open descriptors as far as is allowed, and gives it.
  virtual std::size_t raise_descriptor_limit() = 0;

  /// Runs a known loop, and gives the instructions counted over those it has.
  virtual Result<double> count_known_loop() = 0;

  /// Of a recording, the CounterSpec::key() of each counter that it has.
  virtual std::set<std::string> recorded_counters() { return {}; }

  using Measurement = std::function<Result<std::vector<double>>()>;

  /// Runs a brief test of the hardware. A recording keeps its numbers instead of its steps.
  virtual Result<std::vector<double>> measure(const std::string& /*name*/, const Measurement& run) {
    return run();
  }
};

}  // namespace pmu
