#pragma once

#include <map>

#include "collectors/host/host.h"
#include "collectors/replay/recording.h"
#include "collectors/sources/source.h"

namespace pmu {

/// A recorded machine and its sources. The readings repeat, and counts go on rising: in any span as
/// long as the recording, a counter grows by just what it did then.
class Replay final : public Host, public SourceOpener {
 public:
  /// Of `clock`, only the time is used.
  Replay(Recording recording, Host& clock);

  Result<std::string> read_file(const std::string& path) override;
  Result<void> write_file(const std::string& path, std::string_view text) override;
  Result<std::vector<std::string>> list_folder(const std::string& path) override;
  Result<std::vector<Subfolder>> list_subfolders(const std::string& path) override;
  Result<std::string> read_link(const std::string& path) override;
  Result<std::unique_ptr<PerfGroup>> open_perf_group(const PerfGroupSpec& spec) override;
  Result<std::unique_ptr<NumberFile>> open_number_file(const CounterSpec& spec) override;
  Result<std::unique_ptr<CgroupAccounts>> open_cgroup_accounts(const AccountsShape& shape) override;
  Result<std::uint32_t> ask_hsmp(int socket, std::uint32_t message) override;
  std::set<std::string> recorded_counters() override;
  Duration now() override { return clock_.now(); }
  void sleep(Duration duration) override { clock_.sleep(duration); }
  Privileges privileges() override { return {}; }
  std::size_t raise_descriptor_limit() override;
  Result<double> count_known_loop() override;
  Result<std::vector<double>> measure(const std::string& name, const Measurement& run) override;

  Result<std::unique_ptr<Source>> open(const SourceSpec& spec) override;

 private:
  const Recording recording_;
  std::multimap<std::string, const Track*> tracks_by_box_;
  Host& clock_;
  Duration started_at_;
};

}  // namespace pmu
