#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <set>

#include "collectors/host/host.h"
#include "tests/rig/fake_accounts.h"
#include "tests/rig/fake_machine.h"
#include "tests/rig/fake_perf.h"

namespace pmu::test {

/// A Linux machine in memory, whose clock moves only when told to. Nothing counts until a test says
/// so. Any thread may call it, and it must outlive what it opens.
class FakeHost final : public Host {
 public:
  explicit FakeHost(FakeMachine machine);

  Result<std::string> read_file(const std::string& path) override;
  Result<void> write_file(const std::string& path, std::string_view text) override;
  Result<std::vector<std::string>> list_folder(const std::string& path) override;
  Result<std::vector<Subfolder>> list_subfolders(const std::string& path) override;
  Result<std::string> read_link(const std::string& path) override;
  Result<std::unique_ptr<PerfGroup>> open_perf_group(const PerfGroupSpec& spec) override;
  Result<std::unique_ptr<NumberFile>> open_number_file(const CounterSpec& spec) override;
  Result<std::unique_ptr<CgroupAccounts>> open_cgroup_accounts(const AccountsShape& shape) override;
  Result<std::uint32_t> ask_hsmp(int socket, std::uint32_t message) override;
  std::optional<CpuId> current_cpu() override;
  /// It takes the last of the CPUs, unless it is on one of them.
  void run_on(std::span<const CpuId> cpus, const std::function<void()>& work) override;
  bool run_only_on(std::span<const CpuId> cpus, const std::function<void()>& work) override;
  Duration now() override;
  /// Moves the clock, and returns at once.
  void sleep(Duration duration) override { advance(duration); }
  Privileges privileges() override;
  std::size_t raise_descriptor_limit() override;
  Result<double> count_known_loop() override;

  void advance(Duration time);

  /// Adds to the raw count of each open counter that is selected, modulo 2^64.
  void count(const Select& select, std::uint64_t events);
  /// How often the events happen. A counter sees those that happen while it runs.
  void set_rate(const Select& select, double per_second);
  /// The share of the time that other tools leave to the selected groups; 0 starves them.
  void set_share(const Select& select, double share);
  /// From now on, opening a group that has such an event gives this errno; 0 ends that.
  void deny(const Select& select, int code);
  /// The same for reading.
  void fail_reads(const Select& select, int code);
  /// Reads of the selected groups do not return until unblock().
  void block(const Select& select);
  void unblock();
  /// Returns once a read is waiting for unblock().
  void wait_until_blocked();

  void set_online(int cpu, bool online);
  void load_driver(const std::vector<FakePmu>& pmus);
  std::vector<FakePmu> unload_driver(const std::string& family);

  /// Ends the text with a newline, as the kernel does.
  void set_file(const std::string& path, const std::string& text);
  /// Removes a file or a folder. Whoever has one open gets ENODEV.
  void remove_file(const std::string& path);
  /// From now on, opening the file gives this errno; 0 ends that.
  void deny_file(const std::string& path, int code);
  /// The file's number rises from where it is, and returns to 0 on reaching `wrap`.
  void set_file_rate(const std::string& path, double per_second, std::uint64_t wrap);

  /// At first the process has CAP_PERFMON alone. Opening obeys perf_event_paranoid as Debian does.
  void set_privileges(Privileges privileges);
  /// Until this is called, the kernel refuses BPF. Tests book cgroups' counts in what it gives.
  FakeAccounts& allow_bpf();
  /// Until it has an answer to give, /dev/hsmp does not exist.
  void set_hsmp_answer(int socket, std::uint32_t message, std::uint32_t answer);
  /// Moves the reader to this CPU, which is the only one that the process may use from now on.
  void confine_to(CpuId cpu);
  void set_descriptor_limit(std::size_t limit);
  void set_known_loop_share(Result<double> share);
  /// For this share of the time, the groups that exclude guests stand still, with their clocks.
  void set_time_in_guests(double share);

  /// Every path that was asked for, whether or not it exists.
  std::set<std::string> paths_opened() const;
  std::set<std::string> paths_written() const;
  std::vector<PerfGroupSpec> open_groups(const Select& select = {}) const;
  std::size_t descriptors() const;
  /// The general counters that are left on the box opened on that CPU; negative if it multiplexes.
  int free_counters(const std::string& pmu, int cpu) const;

  struct Calls {
    int opens = 0;  ///< Of perf groups, refused ones too.
    int reads = 0;  ///< Of perf groups.
    int known_loops = 0;
    std::vector<CpuId> moves;  ///< Where the reader went.
  };
  Calls calls() const;

 private:
  struct Events;
  class Group;
  class File;
  struct RisingFile {
    double value;
    double per_second;
    double wrap;
  };

  void write_pmus();
  Result<void> note_open(const std::string& path);
  bool may_count() const;
  bool reads_another_die(const OpenGroup& group) const;

  mutable std::mutex mutex_;
  std::condition_variable blocking_changed_;
  FakeMachine machine_;
  FakePerf perf_;
  std::vector<std::weak_ptr<Events>> shared_;
  FakeAccounts accounts_;
  std::atomic<bool> allows_bpf_ = false;
  Duration now_ = std::chrono::hours{1};
  std::map<std::string, std::uint32_t> perf_types_;
  std::map<std::string, std::uint64_t> folder_ids_;  // Given when a folder is first listed.
  std::uint64_t last_folder_id_ = 0;
  std::map<std::string, int> denied_files_;
  std::map<std::string, RisingFile> rising_files_;
  std::map<std::pair<int, std::uint32_t>, std::uint32_t> hsmp_answers_;
  std::optional<Select> blocked_;
  int blocked_reads_ = 0;
  Privileges privileges_{.perfmon = true};
  std::size_t descriptor_limit_ = 1 << 20;
  std::size_t descriptors_ = 0;
  Result<double> known_loop_share_ = 1.0;
  std::set<std::string> opened_;
  std::set<std::string> written_;
  Calls calls_;
  CpuId current_cpu_{1};
  bool is_confined_ = false;
};

}  // namespace pmu::test
