#include "tests/rig/fake_perf.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "tests/rig/counter_sharing.h"

namespace pmu::test {
namespace {

/// `counter` is one position in the group, or none for any.
template <typename T, typename... Counter>
T last_match(const std::vector<std::pair<Select, T>>& rules, T value, const OpenGroup& group,
             Counter... counter) {
  for (const auto& [select, given] : rules) {
    if (group.has(select, counter...)) value = given;
  }
  return value;
}

/// Top-down metrics are read out of the slots counter, which must lead their group.
bool lacks_its_leader(const FakePmu& pmu, const PerfGroupSpec& spec) {
  return spec.counters.front().encoding.config[0] != 0x400 &&
         std::ranges::any_of(spec.counters, [&](const CounterSpec& counter) {
           const auto config = counter.encoding.config[0];
           return config >= 0x8000 && config <= 0xffff && pmu.fixed.contains(config);
         });
}

bool has_lost_its_cgroup(const FakeMachine& machine, const PerfGroupSpec& spec) {
  return !spec.cgroup.empty() && !machine.files.bytes(spec.cgroup + "/cgroup.procs");
}

std::string family_of(const std::string& name) { return name.substr(0, name.rfind('_')); }

}  // namespace

bool takes_counters(const PerfGroupSpec& spec) {
  const bool runs_free = spec.pmu.find("free_running") != std::string::npos ||
                         spec.pmu.starts_with("cstate_") || spec.pmu == "power" ||
                         spec.pmu == "msr";
  return !runs_free && spec.pmu != "software";
}

bool OpenGroup::has(const Select& select, std::size_t counter) const {
  const std::uint64_t config = spec.counters[counter].encoding.config[0];
  if (spec.counters[counter].cpu_clock) return false;
  const std::string pmu = spec.counters[counter].perf_type != 0 ? "msr" : spec.pmu;
  return (select.cgroup.empty() || select.cgroup == spec.cgroup) &&
         (select.pmu.empty() || is_of(pmu, select.pmu)) &&
         select.config.value_or(config) == config &&
         select.socket.value_or(cpu.socket) == cpu.socket && select.cpu.value_or(cpu.id) == cpu.id;
}

bool OpenGroup::has(const Select& select) const {
  for (std::size_t i = 0; i < spec.counters.size(); ++i) {
    if (has(select, i)) return true;
  }
  return false;
}

const FakePmu* FakePerf::find_pmu(const std::string& name) const {
  const auto found = std::ranges::find(machine_.pmus, name, &FakePmu::name);
  return found == machine_.pmus.end() ? nullptr : &*found;
}

Result<FakePerf::Handle> FakePerf::open(const PerfGroupSpec& spec) {
  const auto refuse = [&](int code) {
    return system_error(code, fmt::format("open {}, CPU {}", spec.pmu, spec.cpu.value));
  };
  const FakePmu* pmu = find_pmu(spec.pmu);
  const auto cpu = std::ranges::find(machine_.cpus, spec.cpu.value, &FakeCpu::id);
  if (cpu == machine_.cpus.end() || spec.counters.empty()) return refuse(EINVAL);
  if (!cpu->online) return refuse(ENODEV);
  if (pmu == nullptr || (!pmu->cpus.empty() && !pmu->cpus.contains(cpu->id))) return refuse(ENOENT);
  if (has_lost_its_cgroup(machine_, spec)) return refuse(ENOENT);

  const std::size_t size = spec.counters.size();
  OpenGroup group{.spec = spec,
                  .cpu = *cpu,
                  .box = box_of(*pmu, *cpu),
                  .reading = {.values = std::vector<Value>(size)},
                  .rates = std::vector<double>(size),
                  .fractions = std::vector<double>(size)};
  if (const int code = last_match(denials_, 0, group); code != 0) return refuse(code);
  if (pmu->refuses_groups && size > 1) return refuse(EINVAL);
  // The kernel checks a group against an empty PMU.
  if (!run_together(*pmu, {&spec}, false) || lacks_its_leader(*pmu, spec)) return refuse(EINVAL);
  apply_rules(group);
  const auto opened = groups_.insert(groups_.end(), std::move(group));
  if (spec.cgroup.empty()) share_box(*pmu, opened->box);
  return opened;
}

void FakePerf::close(Handle group) {
  const OpenGroup closed = std::move(*group);
  groups_.erase(group);
  const FakePmu* pmu = find_pmu(closed.spec.pmu);
  if (pmu == nullptr || !closed.spec.cgroup.empty()) return;
  share_box(*pmu, closed.box);
  if (!pmu->shares_one_box) return;
  for (auto& other : groups_) {
    other.silenced |= other.spec.pmu != pmu->name && other.box == closed.box &&
                      family_of(other.spec.pmu) == family_of(pmu->name);
  }
}

Result<void> FakePerf::read(const OpenGroup& group, Reading& reading) const {
  if (const int code = last_match(read_faults_, 0, group); code != 0) {
    return system_error(code, "read");
  }
  reading = group.reading;
  if (group.dead) reading.values.resize(1);
  return {};
}

void FakePerf::apply_rules(OpenGroup& group) const {
  group.left_share = last_match(shares_, 1.0, group);
  for (std::size_t i = 0; i < group.rates.size(); ++i) {
    group.rates[i] = group.spec.counters[i].cpu_clock ? 1e9 : last_match(rates_, 0.0, group, i);
  }
}

void FakePerf::share_box(const FakePmu& pmu, const std::vector<int>& box) {
  if (pmu.counters == 0) return;
  std::vector<OpenGroup*> rivals;
  Groups specs;
  for (auto& group : groups_) {
    if (group.dead || group.spec.pmu != pmu.name || group.box != box) continue;
    if (!group.spec.cgroup.empty()) continue;
    rivals.push_back(&group);
    specs.push_back(&group.spec);
  }
  const auto shares = shares_of_time(pmu, specs, watchdog_);
  for (std::size_t i = 0; i < rivals.size(); ++i) rivals[i]->own_share = shares[i];
}

void FakePerf::advance(Duration all_time) {
  for (auto& group : groups_) {
    if (group.dead) continue;
    const Duration time =
        all_time - from_seconds(group.spec.excludes_guests ? to_seconds(all_time) * in_guests_ : 0);
    const double seconds = to_seconds(time) * group.own_share * group.left_share;
    if (group.spec.cgroup.empty()) {
      group.reading.enabled += time;
      group.reading.running += from_seconds(seconds);
    }
    for (std::size_t i = 0; i < group.rates.size() && !group.silenced; ++i) {
      const double events = group.rates[i] * seconds + group.fractions[i];
      const double whole = std::floor(events + 0.5);
      group.fractions[i] = events - whole;
      group.reading.values[i].count += static_cast<std::uint64_t>(whole);
    }
  }
}

void FakePerf::count(const Select& select, std::uint64_t events) {
  for (auto& group : groups_) {
    if (group.dead || group.silenced) continue;
    for (std::size_t i = 0; i < group.rates.size(); ++i) {
      if (group.has(select, i)) group.reading.values[i].count += events;
    }
  }
}

void FakePerf::set_rate(const Select& select, double per_second) {
  rates_.emplace_back(select, per_second);
  for (auto& group : groups_) apply_rules(group);
}

void FakePerf::set_share(const Select& select, double share) {
  shares_.emplace_back(select, share);
  for (auto& group : groups_) apply_rules(group);
}

void FakePerf::stop_orphans() {
  for (auto& group : groups_) {
    const FakePmu* pmu = find_pmu(group.spec.pmu);
    group.silenced |= has_lost_its_cgroup(machine_, group.spec);
    group.dead |= pmu == nullptr || std::ranges::none_of(machine_.cpus, [&](const FakeCpu& cpu) {
                    return cpu.online && box_of(*pmu, cpu) == group.box;
                  });
  }
}

int FakePerf::free_counters(const std::string& pmu, int cpu) const {
  Groups specs;
  for (const auto& group : groups_) {
    if (!group.dead && group.has({.pmu = pmu, .cpu = cpu})) specs.push_back(&group.spec);
  }
  const FakePmu* unit = find_pmu(pmu);
  return unit == nullptr ? 0 : unit->counters - counters_needed(*unit, specs, watchdog_);
}

}  // namespace pmu::test
