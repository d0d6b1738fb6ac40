#pragma once

#include <list>

#include "collectors/host/host.h"
#include "collectors/replay/recording.h"
#include "collectors/replay/usage_tracks.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Stands in for a host and its sources, and notes what they give. For one thread only; it must
/// outlive the sources that it opens.
class Recorder final : public Host, public SourceOpener {
 public:
  Recorder(Host& host, SourceOpener& sources) : host_(host), sources_(sources) {}

  /// Forgets all readings so far: the next one of each source starts its track.
  void start();
  /// The recording, given how long it ran. Call it while the sources are still open.
  Recording finish(Duration length) const;

  Result<std::string> read_file(const std::string& path) override;
  Result<std::vector<std::string>> list_folder(const std::string& path) override;
  Result<std::vector<Subfolder>> list_subfolders(const std::string& path) override;
  Result<std::string> read_link(const std::string& path) override;
  Result<std::vector<double>> measure(const std::string& name, const Measurement& run) override;
  Result<std::unique_ptr<Source>> open(const SourceSpec& spec) override;

  Result<void> write_file(const std::string& path, std::string_view text) override {
    return host_.write_file(path, text);
  }
  Result<std::unique_ptr<PerfGroup>> open_perf_group(const PerfGroupSpec& spec) override {
    return host_.open_perf_group(spec);
  }
  Result<std::unique_ptr<NumberFile>> open_number_file(const CounterSpec& spec) override {
    return host_.open_number_file(spec);
  }
  Result<std::unique_ptr<CgroupAccounts>> open_cgroup_accounts(
      const AccountsShape& shape) override {
    return host_.open_cgroup_accounts(shape);
  }
  Result<std::uint32_t> ask_hsmp(int socket, std::uint32_t message) override {
    return host_.ask_hsmp(socket, message);
  }
  std::set<std::string> recorded_counters() override { return host_.recorded_counters(); }
  Duration now() override { return host_.now(); }
  void sleep(Duration duration) override { host_.sleep(duration); }
  Privileges privileges() override { return host_.privileges(); }
  std::size_t raise_descriptor_limit() override { return host_.raise_descriptor_limit(); }
  Result<double> count_known_loop() override { return host_.count_known_loop(); }

 private:
  struct Take {
    Track track;
    bool whole = true;  // Open, and read without fail, from the start until now.
    UsageTracks usage;
  };
  class TappedSource;

  Host& host_;
  SourceOpener& sources_;
  Recording recording_;
  std::list<Take> takes_;
  bool started_ = false;
};

}  // namespace pmu
