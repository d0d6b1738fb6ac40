#include "collectors/replay/replay.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <limits>

#include "collectors/base/text.h"
#include "collectors/replay/usage_tracks.h"

namespace pmu {
namespace {

Error not_recorded(const std::string& what) {
  return {Reason::kNotRecorded, "the recording does not have " + what,
          "record with the configuration that you replay with"};
}

template <typename Value>
Result<Value> look_up(const std::map<std::string, Value>& recorded, const std::string& path) {
  const auto found = recorded.find(path);
  if (found == recorded.end()) return system_error(ENOENT, "replay " + path);
  return found->second;
}

/// A moment of a track that repeats: after some whole rounds, part of the way between two readings.
class Moment {
 public:
  Moment(const std::vector<Reading>& readings, Duration length, Duration elapsed)
      : readings_(readings), rounds_(elapsed / length) {
    const Duration span = readings.back().enabled - readings.front().enabled;
    const double share = to_seconds(elapsed % length) / to_seconds(length);
    const Duration at = readings.front().enabled + from_seconds(share * to_seconds(span));
    after_ = &*std::ranges::upper_bound(readings.begin() + 1, readings.end() - 1, at, {},
                                        &Reading::enabled);
    before_ = after_ - 1;
    part_ = to_seconds(at - before_->enabled) / to_seconds(after_->enabled - before_->enabled);
  }

  const Reading& nearest() const { return part_ < 0.5 ? *before_ : *after_; }

  /// The value now, modulo 2^64, of something that `of` takes from a reading.
  template <typename Of>
  std::uint64_t total(const Of& of) const {
    const auto word = [&](const Reading& reading) {
      return static_cast<std::uint64_t>(of(reading));
    };
    const auto step = static_cast<std::int64_t>(word(*after_) - word(*before_));
    return rounds_ * (word(readings_.back()) - word(readings_.front())) + word(*before_) +
           static_cast<std::uint64_t>(std::llround(part_ * static_cast<double>(step)));
  }

 private:
  const std::vector<Reading>& readings_;
  std::uint64_t rounds_;
  const Reading* before_;
  const Reading* after_;
  double part_;
};

using Columns = std::vector<std::optional<std::size_t>>;

/// Where in the track each wanted counter is, if it was measured throughout.
Columns columns_of(const Track& wanted, const Track& track) {
  Columns columns;
  for (const auto& counter : wanted.counters) {
    const std::size_t column = std::ranges::find(track.counters, counter) - track.counters.begin();
    const bool found =
        column < track.counters.size() &&
        std::ranges::all_of(
            track.readings, [&](const Reading& reading) { return reading.values[column].present; });
    columns.push_back(found ? std::optional{column} : std::nullopt);
  }
  return columns;
}

class ReplaySource final : public Source {
 public:
  ReplaySource(std::function<Moment()> now, Columns columns, std::optional<Error> shortfall)
      : now_(std::move(now)),
        columns_(std::move(columns)),
        shortfall_(std::move(shortfall)),
        opened_(now_()) {}

  Result<void> read(Reading& reading) override {
    const Moment now = now_();
    const auto since_opening = [&](const auto& of) { return now.total(of) - opened_.total(of); };
    reading.enabled = Duration{since_opening([](const Reading& r) { return r.enabled.count(); })};
    reading.running = Duration{since_opening([](const Reading& r) { return r.running.count(); })};
    reading.values.clear();
    for (const auto column : columns_) {
      const auto count = [&](const Reading& r) { return r.values[*column].count; };
      reading.values.push_back(
          column ? Value{since_opening(count), now.nearest().values[*column].level}
                 : Value{.present = false});
    }
    return {};
  }

  std::optional<Error> shortfall() const override { return shortfall_; }

  /// `track` gives the time on the CPU, and then the counts.
  void add_cgroup(CgroupUsage whose, std::unique_ptr<Source> track) {
    cgroups_.push_back({std::move(whose), std::move(track)});
  }

  std::vector<CgroupUsage> take_usage() override {
    std::vector<CgroupUsage> all;
    for (Cgroup& cgroup : cgroups_) {
      Reading now;
      if (!cgroup.track->read(now)) continue;
      cgroup.before.resize(now.values.size());
      const auto growth = [&](std::size_t i) {
        return now.values[i].count - std::exchange(cgroup.before[i], now.values[i].count);
      };
      CgroupUsage& usage = all.emplace_back(cgroup.whose);
      usage.nanoseconds = growth(0);
      for (std::size_t i = 1; i < now.values.size(); ++i) usage.counts.push_back(growth(i));
    }
    return all;
  }

 private:
  struct Cgroup {
    CgroupUsage whose;
    std::unique_ptr<Source> track;
    std::vector<std::uint64_t> before;
  };

  std::vector<Cgroup> cgroups_;
  std::function<Moment()> now_;
  Columns columns_;
  std::optional<Error> shortfall_;
  Moment opened_;
};

/// One that was open and measured nothing, as telemetry that was off.
class SilentSource final : public Source {
 public:
  explicit SilentSource(const Track& track) : track_(track) {}

  Result<void> read(Reading& reading) override {
    reading = {.values = std::vector<Value>(track_.counters.size(), {.present = false})};
    return {};
  }

  std::optional<Error> shortfall() const override { return track_.error; }

 private:
  const Track& track_;
};

}  // namespace

Replay::Replay(Recording recording, Host& clock)
    : recording_(std::move(recording)), clock_(clock), started_at_(clock.now()) {
  for (const Track& track : recording_.tracks) tracks_by_box_.emplace(track.box, &track);
}

Result<std::unique_ptr<Source>> Replay::open(const SourceSpec& spec) {
  // The counters of a source must have run together, so one track serves it: the one with most.
  const Track wanted = track_of(spec);
  const Track* best = nullptr;
  std::size_t fewest_missing = wanted.counters.size();
  for (auto [entry, end] = tracks_by_box_.equal_range(wanted.box); entry != end; ++entry) {
    const Track& track = *entry->second;
    if (track.readings.size() < 2) {
      if (!track.error || track.counters != wanted.counters) continue;
      if (track.readings.empty()) return *track.error;
      return std::make_unique<SilentSource>(track);
    }
    if (!spec.rules().replays_in_part && track.counters != wanted.counters) continue;
    const std::size_t missing =
        std::ranges::count(columns_of(wanted, track), std::optional<std::size_t>{});
    if (missing < fewest_missing || track.counters == wanted.counters) {
      best = &track;
      fewest_missing = missing;
    }
  }
  if (best == nullptr) return not_recorded(spec.counters.at(0).event + " on " + spec.pmu);

  Columns columns = columns_of(wanted, *best);
  std::optional<Error> shortfall;
  if (const auto gap = std::ranges::find(columns, std::optional<std::size_t>{});
      gap != columns.end()) {
    // A device lacks most of the fields that its telemetry could have, and that is no fault.
    // Nor is it one that an earlier release recorded no CPU time for a cgroup.
    const bool is_usual = (spec.rules().is_telemetry && best->counters == wanted.counters) ||
                          spec.counters[gap - columns.begin()].cpu_clock;
    shortfall = best->error;
    if (!shortfall && !is_usual)
      shortfall = not_recorded(spec.counters[gap - columns.begin()].event);
  }
  const auto clock_of = [this](const Track* track) {
    return
        [this, track] { return Moment{track->readings, recording_.length, now() - started_at_}; };
  };
  auto source =
      std::make_unique<ReplaySource>(clock_of(best), std::move(columns), std::move(shortfall));
  const std::string prefix = usage_prefix(wanted.box);
  for (auto entry = tracks_by_box_.lower_bound(prefix);
       entry != tracks_by_box_.end() && entry->first.starts_with(prefix); ++entry) {
    const Track* track = entry->second;
    auto whose = usage_named(std::string_view{track->box}.substr(prefix.size()));
    if (!whose || track->readings.size() < 2) continue;
    Columns all;
    for (std::size_t i = 0; i < track->counters.size(); ++i) all.emplace_back(i);
    source->add_cgroup(*std::move(whose), std::make_unique<ReplaySource>(
                                              clock_of(track), std::move(all), std::nullopt));
  }
  return source;
}

Result<std::string> Replay::read_file(const std::string& path) {
  return look_up(recording_.files, path);
}

Result<std::vector<std::string>> Replay::list_folder(const std::string& path) {
  return look_up(recording_.folders, path);
}

Result<std::vector<Subfolder>> Replay::list_subfolders(const std::string& path) {
  const auto entries = look_up(recording_.folders, path + "/");
  if (!entries) return entries.error();
  std::vector<Subfolder> folders;
  for (const std::string& entry : *entries) {
    const auto slash = entry.find('/');
    folders.push_back(
        {entry.substr(0, slash), parse_unsigned(entry.substr(slash + 1)).value_or(0)});
  }
  return folders;
}

Result<std::string> Replay::read_link(const std::string& path) {
  return look_up(recording_.links, path);
}

Result<std::vector<double>> Replay::measure(const std::string& name, const Measurement& /*run*/) {
  auto numbers = look_up(recording_.measurements, name);
  if (!numbers) return not_recorded(name);
  return numbers;
}

Result<void> Replay::write_file(const std::string& path, std::string_view /*text*/) {
  return not_recorded("a writable " + path);
}

Result<std::unique_ptr<PerfGroup>> Replay::open_perf_group(const PerfGroupSpec& spec) {
  return not_recorded(spec.pmu);
}

Result<std::unique_ptr<NumberFile>> Replay::open_number_file(const CounterSpec& spec) {
  return not_recorded(spec.path);
}

Result<std::unique_ptr<CgroupAccounts>> Replay::open_cgroup_accounts(
    const AccountsShape& /*shape*/) {
  return not_recorded("BPF");
}

Result<std::uint32_t> Replay::ask_hsmp(int /*socket*/, std::uint32_t /*message*/) {
  return not_recorded("HSMP");
}

std::set<std::string> Replay::recorded_counters() {
  std::set<std::string> keys;
  for (const Track& track : recording_.tracks)
    keys.insert(track.counters.begin(), track.counters.end());
  return keys;
}

std::size_t Replay::raise_descriptor_limit() { return std::numeric_limits<std::size_t>::max(); }

Result<double> Replay::count_known_loop() { return not_recorded("the known loop"); }

}  // namespace pmu
