#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "collectors/host/host.h"
#include "collectors/model/plan.h"

namespace pmu {

/// Where to read some of a plan's sources from. The kernel reads all of a socket's uncore by
/// interrupting one CPU, once for each group. A reader that goes to that socket costs one
/// interrupt.
class Route {
 public:
  Route() = default;
  /// `sources` are numbered as by Operand::source.
  Route(const CollectorPlan& plan, std::span<const std::size_t> sources);

  /// Calls `read` with each of those numbers.
  void follow(Host& host, const std::function<void(std::size_t)>& read) const;

 private:
  struct Stop {
    std::vector<CpuId> cpus;
    std::vector<std::size_t> sources;
  };

  struct Read;

  static std::optional<CpuId> busy_delegate(const std::vector<Read>& reads);
  void add_die(const std::vector<CpuId>& cpus, const std::vector<Read>& reads);

  std::vector<Stop> stops_;
  std::vector<std::size_t> elsewhere_;
};

}  // namespace pmu
