#include "collectors/metrics/collector_set.h"

#include <algorithm>
#include <cmath>

namespace pmu {

CollectorSet::CollectorSet(Host& host, SourceOpener& opener, Plan plan) : host_(host) {
  for (auto& collector : plan.collectors) {
    collectors_.emplace_back(host, opener).adopt(std::move(collector));
  }
  // Whoever measures for a few seconds must not spend them waiting for telemetry to start.
  using namespace std::chrono_literals;
  const Duration give_up_at = host.now() + 4s;
  while (host.now() < give_up_at && std::ranges::any_of(collectors_, &Collector::awaits_a_sample)) {
    host.sleep(250ms);
    for (Collector& collector : collectors_) {
      if (collector.awaits_a_sample()) collector.read();
    }
  }
}

std::optional<int> CollectorSet::run_until(Duration due, const Pause& pause) {
  constexpr Duration kCatchUpInterval = std::chrono::milliseconds{400};
  for (Duration now = host_.now(); now < due; now = host_.now()) {
    const bool is_far = due - now > 2 * kCatchUpInterval;
    if (const auto status = pause(is_far ? kCatchUpInterval : due - now)) return status;
    if (!is_far) continue;
    for (Collector& collector : collectors_) collector.catch_up();
  }
  return pause(Duration::zero());
}

void CollectorSet::run_until(Duration due) {
  run_until(due, [this](Duration length) {
    host_.sleep(length);
    return std::nullopt;
  });
}

void CollectorSet::read() {
  for (Collector& collector : collectors_) collector.read(true);
}

std::map<std::string, double> CollectorSet::totals() {
  std::map<std::string, double> found;
  for (Collector& collector : collectors_) {
    collector.snapshot()->for_each_series(
        [&](const Family& family, const Labels& labels, double value) {
          if (family.type == MetricType::kCounter && !std::isnan(value)) {
            found[family.name + braced(labels)] = value;
          }
        });
  }
  return found;
}

}  // namespace pmu
