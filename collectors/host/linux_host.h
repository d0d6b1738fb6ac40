#pragma once

#include <string>

#include "collectors/host/descriptor_opener.h"
#include "collectors/host/host.h"
#include "collectors/host/perf_groups.h"

namespace pmu {

/// Where /sys and /proc are really mounted.
struct MountPoints {
  std::string sysfs = "/sys";
  std::string procfs = "/proc";
};

/// The running kernel.
class LinuxHost final : public Host {
 public:
  LinuxHost(DescriptorOpener& opener, MountPoints mounts, AccountsOpener accounts = {});

  /// From now on the fix for a missing privilege is sudo, and not a setting of the service.
  void suggest_sudo() { can_use_sudo_ = true; }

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
  void run_on(std::span<const CpuId> cpus, const std::function<void()>& work) override;
  bool run_only_on(std::span<const CpuId> cpus, const std::function<void()>& work) override;
  Duration now() override;
  void sleep(Duration duration) override;
  Privileges privileges() override;
  std::size_t raise_descriptor_limit() override;
  Result<double> count_known_loop() override;

 private:
  std::string mounted(const std::string& path) const;

  DescriptorOpener& opener_;
  MountPoints mounts_;
  AccountsOpener accounts_;
  PerfGroups perf_groups_{opener_};
  bool can_use_sudo_ = false;
};

}  // namespace pmu
