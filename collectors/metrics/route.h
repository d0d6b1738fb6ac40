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
  /// A move takes one interrupt and two context switches, so it must save several interrupts.
  static constexpr std::size_t kLeastInAScrape = 3;
  /// It also takes us as long as many reads do, which tells in a sample that is taken each second.
  static constexpr std::size_t kLeastInASample = 8;

  Route() = default;
  /// `sources` are numbered as by Operand::source. Each move saves at least `least_saved`
  /// interrupts.
  Route(const CollectorPlan& plan, std::span<const std::size_t> sources, std::size_t least_saved);

  /// Calls `read` with each of those numbers.
  void follow(Host& host, const std::function<void(std::size_t)>& read) const;

 private:
  struct Stop {
    std::vector<CpuId> cpus;
    std::vector<std::size_t> sources;
  };

  struct Read;

  std::optional<CpuId> busy_delegate(const std::vector<Read>& reads) const;
  void add_die(const std::vector<CpuId>& cpus, const std::vector<Read>& reads);

  std::size_t least_saved_ = 0;
  std::vector<Stop> stops_;
  std::vector<std::size_t> elsewhere_;
};

}  // namespace pmu
