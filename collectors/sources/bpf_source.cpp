#include "collectors/sources/bpf_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "collectors/host/cgroups.h"
#include "collectors/sources/perf_source.h"

namespace pmu {
namespace {

class BpfSource final : public Source {
 public:
  BpfSource(std::unique_ptr<CgroupAccounts> accounts, std::size_t counters)
      : values_(counters), accounts_(std::move(accounts)) {}

  Result<void> watch(Host& host, const WatchedCpu& watched) {
    OpenCpu& cpu = cpus_.emplace_back(OpenCpu{watched.cpu});
    for (const SourceSpec& spec : watched.groups) {
      const auto& perf = std::get<PerfSpec>(spec.kind);
      auto group = open_source(host, spec, perf);
      if (!group) return group.error();
      cpu.groups.push_back(*std::move(group));
      excludes_guests_ |= perf.excludes_guests;
    }
    std::vector<int> events;
    for (const auto& [group, position] : watched.columns) {
      events.push_back(cpu.groups[group]->descriptor(position));
      if (events.back() >= 0) continue;
      values_[watched.first_counter + events.size() - 1].present = false;
      shortfall_ = cpu.groups[group]->shortfall();
    }
    auto started = accounts_->watch(watched.cpu, watched.first_counter, events);
    if (!started && started.error().reason == Reason::kPermissionDenied) {
      return explain_denial(host, started.error());
    }
    return started;
  }

  Result<void> read(Reading& reading) override {
    const Duration waited_before = waited_;
    std::vector<CpuId> working;
    auto groups_read = read_groups(reading, working);
    auto bookings = accounts_->drain(working);
    if (!bookings) return Error{bookings.error()}.with_cause(Cause::kSourceDied);
    // The clock stands still both in a guest and without a counter, and only the second is to be
    // made up for.
    if (excludes_guests_ && waited_ != waited_before) {
      return Error{Reason::kBusy, "multiplexed counts cannot be scaled beside KVM's mediated PMU",
                   "count fewer core events"};
    }
    std::ranges::move(bookings->usage, std::back_inserter(usage_));
    if (!groups_read || bookings->refused == 0) return groups_read;
    return Error{
        Reason::kReadFailed,
        fmt::format("the BPF maps were full, so {} turns on a CPU were booked to no cgroup",
                    bookings->refused),
        "thousands of cgroups ran within a second; look for whatever makes them"};
  }

  std::optional<Error> shortfall() const override { return shortfall_; }
  std::vector<CgroupUsage> take_usage() override { return std::exchange(usage_, {}); }
  Notice notice() override { return accounts_->notice().value_or({.needs_reading = true}); }

 private:
  struct OpenCpu {
    CpuId id;
    std::vector<std::unique_ptr<Source>> groups;
  };

  /// A CPU that has been offline has lost its attachment too, so its next booking would be wrong.
  Result<void> read_groups(Reading& reading, std::vector<CpuId>& working) {
    Result<void> result;
    Duration enabled{};
    Duration waited{};
    Duration::rep groups = 0;
    for (const OpenCpu& cpu : cpus_) groups += std::ssize(cpu.groups);
    for (const OpenCpu& cpu : cpus_) {
      const bool works = std::ranges::all_of(cpu.groups, [&](const auto& group) {
        const auto done = group->read(reading);
        if (!done) result = Error{done.error()}.with_cause(Cause::kSourceDied);
        // Each is divided first, as the sum of years on hundreds of CPUs would overflow.
        enabled += reading.enabled / groups;
        waited += (reading.enabled - reading.running) / groups;
        return static_cast<bool>(done);
      });
      if (works) working.push_back(cpu.id);
    }
    waited_ = waited;
    reading = {enabled, enabled - waited, values_};
    return result;
  }

  std::vector<Value> values_;
  std::vector<OpenCpu> cpus_;
  std::unique_ptr<CgroupAccounts> accounts_;
  std::vector<CgroupUsage> usage_;
  std::optional<Error> shortfall_;
  Duration waited_{};  // For counters, by a group on average.
  bool excludes_guests_ = false;
};

}  // namespace

Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const BpfSpec& kind) {
  const auto& cpus = kind.wiring->cpus;
  AccountsShape shape{.cpus = static_cast<std::uint32_t>(cpus.size()),
                      .some_cgroup = find_some_cgroup(host)};
  for (const WatchedCpu& cpu : cpus) {
    shape.columns = std::max(shape.columns, static_cast<std::uint32_t>(cpu.columns.size()));
  }
  auto accounts = host.open_cgroup_accounts(shape);
  if (!accounts) return accounts.error();
  auto source = std::make_unique<BpfSource>(*std::move(accounts), spec.counters.size());
  for (const WatchedCpu& cpu : cpus) {
    if (auto started = source->watch(host, cpu); !started) return started.error();
  }
  return source;
}

}  // namespace pmu
