#pragma once

#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/base/unique_fd.h"
#include "collectors/host/host.h"

namespace pmu {

/// Opens what may need privilege. Any thread may call it.
class DescriptorOpener {
 public:
  virtual ~DescriptorOpener() = default;

  /// A file or a folder, for reading or else for writing only.
  virtual Result<UniqueFd> open_file(const std::string& path, bool for_writing) = 0;
  /// The spec's events as one enabled group, the leader first.
  virtual Result<std::vector<UniqueFd>> open_perf_group(const PerfGroupSpec& spec) = 0;
  /// See Host::count_known_loop. The loop runs where the event may be opened.
  virtual Result<double> count_known_loop() = 0;

  virtual Privileges privileges() = 0;
};

/// Opens them in this process.
class LocalOpener final : public DescriptorOpener {
 public:
  Result<UniqueFd> open_file(const std::string& path, bool for_writing) override;
  Result<std::vector<UniqueFd>> open_perf_group(const PerfGroupSpec& spec) override;
  Result<double> count_known_loop() override;
  Privileges privileges() override;
};

}  // namespace pmu
