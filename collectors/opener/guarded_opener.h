#pragma once

#include <string>
#include <vector>

#include "collectors/host/descriptor_opener.h"

namespace pmu {

/// Opens for a process that is not trusted: lent files, and perf events that only count.
class GuardedOpener final : public DescriptorOpener {
 public:
  GuardedOpener(DescriptorOpener& opener, std::string sysfs);

  Result<UniqueFd> open_file(const std::string& path, bool for_writing) override;
  Result<std::vector<UniqueFd>> open_perf_group(const PerfGroupSpec& spec) override;
  Result<double> count_known_loop() override { return opener_.count_known_loop(); }
  Privileges privileges() override { return opener_.privileges(); }

 private:
  bool only_counts(std::uint32_t perf_type) const;

  DescriptorOpener& opener_;
  std::string sysfs_;
};

}  // namespace pmu
