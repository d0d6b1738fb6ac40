#include "tests/rig/rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <stdexcept>

namespace pmu::test {

void PrintTo(const Sample& sample, std::ostream* out) {
  *out << sample.name << braced(sample.labels) << ' ' << sample.values.front();
}

Rig::Rig(FakeMachine machine, Settings first_settings,
         const std::function<void(FakeHost&)>& prepare)
    : host(std::move(machine)), settings(std::move(first_settings)) {
  if (prepare) prepare(host);
  reload();
}

void Rig::reload() {
  fingerprint_ = surveyor_.fingerprint(settings);
  auto planned_machine = surveyor_.plan_machine(settings);
  if (!planned_machine) throw std::runtime_error(describe(planned_machine.error()));
  planned_machine_ = *std::move(planned_machine);
  for (const auto& plan : planned_machine_.plan.collectors) {
    collectors_.try_emplace(plan.name, host, sources_).first->second.adopt(plan);
  }
}

void Rig::idle(Duration time) {
  const Duration end = host.now() + time;
  const auto advance_to = [&](Duration then) {
    host.advance(std::max(then - host.now(), Duration::zero()));
  };
  const auto due = [](const auto& entry) {
    return entry.second.next_due().value_or(Duration::max());
  };
  while (true) {
    const auto next = std::ranges::min_element(collectors_, {}, due);
    if (due(*next) > end) break;
    advance_to(due(*next));
    next->second.on_timer();
  }
  advance_to(end);
}

void Rig::tick(Duration time) {
  idle(time);
  bool changed = surveyor_.fingerprint(settings) != fingerprint_;
  for (auto& [name, collector] : collectors_) {
    collector.refresh();
    changed |= collector.take_machine_changed();
  }
  if (changed) reload();
}

std::vector<Sample> Rig::samples(std::string_view name, const Labels& labels) {
  std::vector<Sample> found;
  for (auto& entry : collectors_) {
    const auto snapshot = entry.second.snapshot();
    const double* next = snapshot->values.data();
    for (const auto& family : *snapshot->layout) {
      for (const auto& own : family.series) {
        const double* first = std::exchange(next, next + family.values_per_series());
        if (std::isnan(*first) || (!name.empty() && family.name != name)) continue;
        if (std::ranges::includes(own, labels)) found.push_back({family.name, own, {first, next}});
      }
    }
  }
  return found;
}

std::optional<double> Rig::sample(std::string_view name, const Labels& labels) {
  const auto found = samples(name, labels);
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return found.front().values.front();
  throw std::logic_error(fmt::format("{} series of {} have those labels", found.size(), name));
}

std::optional<double> Rig::sum(std::string_view name, const Labels& labels) {
  std::optional<double> total;
  for (const auto& each : samples(name, labels)) total = total.value_or(0) + each.values.front();
  return total;
}

std::vector<Labels> Rig::labels(std::string_view name, const Labels& labels) {
  std::vector<Labels> found;
  for (auto& each : samples(name, labels)) found.push_back(std::move(each.labels));
  return found;
}

Settings only(const std::string& collector, CollectorSettings own) {
  own.enabled = true;
  return {.collectors = {{collector, std::move(own)}}, .default_collectors = false};
}

}  // namespace pmu::test
