#include "collectors/sources/perf_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "collectors/host/sysfs.h"
#include "collectors/sources/energy_wraps.h"

namespace pmu {
namespace {

using namespace std::chrono_literals;

class PerfSource final : public Source {
 public:
  PerfSource(Host& host, const SourceSpec& spec, const PerfGroupSpec& opened,
             std::unique_ptr<PerfGroup> group, std::vector<std::size_t> positions,
             std::optional<Error> shortfall)
      : host_(host),
        name_(fmt::format("{} on CPU {}", spec.pmu, spec.cpu.value)),
        times_are_a_clock_(opened.cgroup.empty()),
        pauses_in_guests_(opened.excludes_guests && opened.cgroup.empty()),
        group_(std::move(group)),
        positions_(std::move(positions)),
        readable_from_(spec.readable_from),
        shortfall_(std::move(shortfall)),
        advanced_at_(host.now()) {
    for (const auto& counter : spec.counters) levels_.push_back(counter.level);
    if (spec.falls_at_wrap) wraps_.emplace(spec.counters.size());
    always_moves_ = spec.counters.front().encoding.event_code() == spec.always_moves;
  }

  Result<void> read(Reading& reading) override {
    const Duration elapsed = host_.now() - advanced_at_;
    const Duration enabled_before = raw_.enabled;
    const Duration running_before = raw_.running;
    const std::uint64_t first_before = raw_.values.empty() ? 0 : raw_.values.front().count;
    if (const auto done = read_group(); !done) return in_context(name_, done.error());
    if (raw_.enabled != enabled_before) advanced_at_ = host_.now();

    // When its CPU goes offline, a group falls apart and its clock stops for good, with no error.
    const Duration advance = raw_.enabled - enabled_before;
    const bool lags = times_are_a_clock_ && advance < elapsed * 9 / 10 - 50ms;
    const bool stopped = lags && (!pauses_in_guests_ || advance == Duration::zero());
    if (stopped || raw_.values.size() != positions_.size()) {
      return Error{Reason::kReadFailed, name_ + " has stopped, as when a CPU goes offline"}
          .with_cause(Cause::kSourceDied);
    }

    // A channel with no memory never moves at all.
    if (always_moves_ && first_before != 0 && advance > 500ms &&
        raw_.values.front().count == first_before) {
      return Error{Reason::kReadFailed,
                   name_ + " has stopped, as when another program closes an event on it"}
          .with_cause(Cause::kSourceDied);
    }
    reading.enabled = raw_.enabled;
    reading.running = raw_.running;
    if (pauses_in_guests_)
      add_time_in_guests(elapsed, advance, raw_.running - running_before, reading);
    reading.values.assign(levels_.size(), {.present = false});
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const std::uint64_t count = raw_.values[i].count;
      reading.values[positions_[i]] = levels_[positions_[i]]
                                          ? Value{.level = static_cast<double>(count)}
                                          : Value{.count = count};
    }
    if (wraps_) wraps_->mend(reading);
    return {};
  }

  std::optional<Error> shortfall() const override { return shortfall_; }

  int descriptor(std::size_t counter) const override {
    const auto open = std::ranges::find(positions_, counter);
    return open == positions_.end() ? -1 : group_->descriptor(open - positions_.begin());
  }

 private:
  Result<void> read_group() {
    if (readable_from_.empty()) return group_->read(raw_);
    Result<void> done;
    if (host_.run_only_on(readable_from_, [&] { done = group_->read(raw_); })) return done;
    return Error{Reason::kNotSupported,
                 "this process may run only on another die of that socket, whose counts the kernel "
                 "would give instead",
                 "let it use a CPU of each die"};
  }

  /// The group's clock stands still while a guest runs, and a rate must be of all the time.
  void add_time_in_guests(Duration elapsed, Duration enabled, Duration running, Reading& reading) {
    if (elapsed > enabled && enabled > Duration::zero()) {
      in_guests_ += elapsed - enabled;
      running_in_guests_ +=
          from_seconds(to_seconds(elapsed - enabled) * (to_seconds(running) / to_seconds(enabled)));
    }
    reading.enabled += in_guests_;
    reading.running += running_in_guests_;
  }

  Host& host_;
  std::string name_;
  bool times_are_a_clock_;  // A cgroup's times advance only while one of its tasks runs.
  bool pauses_in_guests_;
  bool always_moves_ = false;
  Duration in_guests_{};
  Duration running_in_guests_{};
  std::optional<EnergyWraps> wraps_;
  std::unique_ptr<PerfGroup> group_;
  std::vector<std::size_t> positions_;  // In the spec, of each event that is open.
  std::vector<bool> levels_;
  std::vector<CpuId> readable_from_;
  std::optional<Error> shortfall_;
  Reading raw_;
  Duration advanced_at_;  // When a read last found that the group's clock had moved.
};

bool is_lacking(const Error& error) {
  return error.code != ENODEV &&
         (error.reason == Reason::kNotPresent || error.reason == Reason::kNotSupported ||
          error.reason == Reason::kNotRecorded);
}

}  // namespace

Error explain_denial(Host& host, Error error) {
  const Privileges has = host.privileges();
  const int paranoid = sysfs::number(host, "/proc/sys/kernel/perf_event_paranoid").value_or(2);
  if (paranoid >= 3 && !has.sys_admin) {
    error.message = fmt::format(
        "kernel.perf_event_paranoid is {}, and at that level CAP_PERFMON is not enough", paranoid);
    error.fix = fmt::format(
        "run `sysctl kernel.perf_event_paranoid=2`{}, or give the service a unit drop-in with "
        "AmbientCapabilities=CAP_SYS_ADMIN",
        has.perfmon ? "" : " and grant CAP_PERFMON");
  } else if (paranoid > 0 && !has.perfmon && !has.sys_admin) {
    error.message = fmt::format(
        "counting on every CPU needs CAP_PERFMON while kernel.perf_event_paranoid is {}", paranoid);
    error.fix =
        "grant it with AmbientCapabilities=CAP_PERFMON in the service's unit, or with "
        "`sudo setcap cap_perfmon=ep` on the binary";
  } else {
    error.fix =
        "the process has the capability, so a seccomp filter, a security module or a user "
        "namespace is in the way; in a container, allow perf_event_open, which CRI-O and Podman "
        "before October 2025 do only with CAP_SYS_ADMIN, use the SELinux type spc_t, and use the "
        "host's user namespace";
    return error;
  }
  if (has.can_use_sudo) error.fix = "run it with sudo";
  return error;
}

Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const PerfSpec& kind, const std::string& cgroup) {
  PerfGroupSpec group{spec.pmu,   kind.type, spec.cpu, cgroup, spec.counters, kind.excludes_guests,
                      kind.shared};
  std::vector<std::size_t> positions;
  auto whole = host.open_perf_group(group);
  if (whole) {
    for (std::size_t i = 0; i < spec.counters.size(); ++i) positions.push_back(i);
    return std::make_unique<PerfSource>(host, spec, group, *std::move(whole), positions,
                                        std::nullopt);
  }
  if (whole.error().reason == Reason::kPermissionDenied) return explain_denial(host, whole.error());
  if (!is_lacking(whole.error()) || spec.counters.size() == 1) return whole.error();

  // Build the group up an event at a time, and pass over each one that is refused.
  group.counters.clear();
  for (std::size_t i = 0; i < spec.counters.size(); ++i) {
    group.counters.push_back(spec.counters[i]);
    if (host.open_perf_group(group)) {
      positions.push_back(i);
    } else {
      group.counters.pop_back();
    }
  }
  if (positions.empty()) return whole.error();
  auto rest = host.open_perf_group(group);
  if (!rest) return rest.error();
  return std::make_unique<PerfSource>(host, spec, group, *std::move(rest), positions,
                                      whole.error());
}

}  // namespace pmu
