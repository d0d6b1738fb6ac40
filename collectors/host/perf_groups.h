#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "collectors/host/descriptor_opener.h"

namespace pmu {

/// Opens the kernel's groups of perf events. Those that are `shared` and alike are opened once, so
/// that two collectors can read the same counters. Any thread may call it.
class PerfGroups {
 public:
  explicit PerfGroups(DescriptorOpener& opener) : opener_(opener) {}

  Result<std::unique_ptr<PerfGroup>> open(const PerfGroupSpec& spec);

 private:
  struct Events;
  class Reader;
  using Key = std::tuple<std::uint32_t, CpuId, std::vector<Encoding>>;

  DescriptorOpener& opener_;
  std::mutex mutex_;
  std::map<Key, std::weak_ptr<const Events>> shared_;
};

}  // namespace pmu
