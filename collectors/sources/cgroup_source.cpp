#include "collectors/sources/cgroup_source.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "collectors/base/text.h"
#include "collectors/sources/cgroup_times.h"
#include "collectors/sources/perf_source.h"

namespace pmu {
namespace {

std::vector<CounterSpec> events_of(const SourceSpec& spec) {
  std::vector<CounterSpec> events = spec.counters;
  std::erase_if(events, [](const CounterSpec& counter) { return counter.cpu_clock; });
  return events;
}

class CgroupSource final : public Source {
 public:
  CgroupSource(std::unique_ptr<Source> cpu_clock, std::unique_ptr<Source> events,
               const SourceSpec& spec, const CgroupSpec& kind)
      : cpu_clock_(std::move(cpu_clock)),
        events_(std::move(events)),
        before_{.values = std::vector<Value>(events_of(spec).size() + 1)},
        clock_at_(std::ranges::find(spec.counters, true, &CounterSpec::cpu_clock) -
                  spec.counters.begin()),
        counters_(spec.counters.size()),
        excludes_guests_(kind.perf.excludes_guests) {}

  Result<void> read(Reading& reading) override {
    if (auto done = cpu_clock_->read(reading); !done) return done;
    const Duration on_cpu{reading.values.front().count};
    if (auto done = events_->read(reading); !done) return done;

    const bool counted =
        !std::equal(reading.values.begin(), reading.values.end() - 1, before_.values.begin(),
                    [](const Value& now, const Value& then) { return now.count == then.count; });
    CgroupInterval interval{
        .on_cpu = on_cpu - std::exchange(on_cpu_, on_cpu),
        .counting = Duration{reading.values.back().count - before_.values.back().count},
        .counted = counted,
        .multiplexed = reading.enabled - before_.enabled != reading.running - before_.running};
    // Time inside a guest is left out on purpose, and must not be estimated.
    if (excludes_guests_ && !interval.multiplexed) interval.on_cpu = interval.counting;
    times_.add(interval);
    before_ = reading;

    reading.enabled = times_.enabled();
    reading.running = times_.running();
    // A formula that asks for the clock gets the time on the CPU, once the tally has scaled it.
    const Value clock = reading.values.back();
    reading.values.pop_back();
    if (clock_at_ < counters_) {
      reading.values.insert(reading.values.begin() + static_cast<std::ptrdiff_t>(clock_at_), clock);
    }
    return {};
  }

  std::optional<Error> shortfall() const override { return events_->shortfall(); }

 private:
  std::unique_ptr<Source> cpu_clock_;
  std::unique_ptr<Source> events_;  // Their own cpu-clock event is the last.
  Reading before_;
  std::size_t clock_at_;  // Among the spec's counters, if it is one of them.
  std::size_t counters_;
  bool excludes_guests_;
  Duration on_cpu_{};
  CgroupTimes times_;
};

/// Stands in for a cgroup that went between the plan and the opening, until the next plan.
class RemovedCgroup final : public Source {
 public:
  explicit RemovedCgroup(std::size_t counters) : counters_(counters) {}

  Result<void> read(Reading& reading) override {
    reading.values.assign(counters_, {.present = false});
    return {};
  }

 private:
  std::size_t counters_;
};

/// The cpu-clock event opens even where all the events are refused.
bool has_an_event(Source& events) {
  Reading reading;
  return !events.shortfall() || !events.read(reading) ||
         std::ranges::count(reading.values, true, &Value::present) > 1;
}

Result<std::unique_ptr<Source>> open_both_groups(Host& host, const SourceSpec& spec,
                                                 const CgroupSpec& kind) {
  const CounterSpec cpu_clock{.event = "cpu-clock", .cpu_clock = true};
  SourceSpec group = spec;
  group.counters = {cpu_clock};
  auto beside = open_source(host, group, kind.perf, kind.folder);
  if (!beside && beside.error().code == ENOENT) {
    return Error{Reason::kNotSupported, "the kernel's perf_event controller is not on cgroup v2",
                 "boot with systemd.unified_cgroup_hierarchy=1, or without systemd enable any "
                 "controller in the root's cgroup.subtree_control"};
  }
  if (!beside) return beside.error();

  group.counters = events_of(spec);
  group.counters.push_back(cpu_clock);
  auto events = open_source(host, group, kind.perf, kind.folder);
  if (!events) return events.error();
  if (!has_an_event(**events)) return *(*events)->shortfall();
  return std::make_unique<CgroupSource>(*std::move(beside), *std::move(events), spec, kind);
}

}  // namespace

Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const CgroupSpec& kind) {
  auto source = open_both_groups(host, spec, kind);
  if (source) return source;

  const auto folder = host.list_folder(kind.folder);
  if (!folder && folder.error().reason == Reason::kNotPresent) {
    return std::make_unique<RemovedCgroup>(spec.counters.size());
  }
  Error error = source.error();
  if (!folder && folder.error().reason == Reason::kPermissionDenied) {
    error = folder.error();
    error.fix = host.privileges().can_use_sudo
                    ? "run it with sudo"
                    : "grant CAP_DAC_READ_SEARCH, or add it to `collectors.cgroup.exclude`";
  }
  error.message = printable(error.message);  // Any user may have chosen the cgroup's name.
  return error;
}

}  // namespace pmu
