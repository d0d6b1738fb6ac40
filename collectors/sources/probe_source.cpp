#include "collectors/sources/probe_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "collectors/base/back_off.h"

namespace pmu {
namespace {

using namespace std::chrono_literals;

// A sample reads low if the box slept in it, and high or low if the reader was interrupted between
// the clock and the counter. So most of several must agree.
constexpr int kSamples = 5;
constexpr int kMajority = 3;
constexpr Duration kProbeSampleLength = 40ms;
constexpr double kTolerance = 0.02;
constexpr Duration kFirstRetry = 10s;
constexpr Duration kLongestRetry = 1h;

bool is_near(double rate, double speed) { return std::abs(rate - speed) <= kTolerance * speed; }

std::optional<double> agreed_speed(std::vector<double> rates, std::vector<double> speeds) {
  if (std::ssize(rates) < kMajority) return std::nullopt;
  std::ranges::sort(rates);
  if (speeds.empty()) speeds.push_back(rates[rates.size() / 2]);
  for (const double speed : speeds) {
    const auto near = [&](double rate) { return is_near(rate, speed); };
    const auto faster = [&](double rate) { return rate > speed && !near(rate); };
    if (speed > 0 && std::ranges::count_if(rates, near) >= kMajority &&
        std::ranges::count_if(rates, faster) <= 1) {
      return speed;
    }
  }
  return std::nullopt;
}

/// The samples of one box.
struct Trial {
  std::size_t box;
  std::unique_ptr<Source> source;
  Reading previous;
  std::vector<double> rates;
  bool active = false;

  void sample() {
    Reading reading;
    if (!source->read(reading) || !std::ranges::all_of(reading.values, &Value::present)) return;
    if (!previous.values.empty() && reading.running > previous.running) {
      const auto ticks = static_cast<double>(reading.values[0].count - previous.values[0].count);
      rates.push_back(ticks / to_seconds(reading.running - previous.running));
      active |= reading.values.back().count != previous.values.back().count;
    }
    previous = std::move(reading);
  }
};

class ProbeSource final : public Source {
 public:
  ProbeSource(Host& host, SourceOpener& opener, ProbeSpec spec)
      : host_(host),
        opener_(opener),
        spec_(std::move(spec)),
        values_(spec_.boxes.size(), {.present = false}) {}

  /// Measures the boxes that have no speed yet.
  Result<void> measure() {
    const auto levels = host_.measure(name(), [this] { return sample_boxes(); });
    if (!levels) return levels.error();
    for (std::size_t box = 0; box < std::min(levels->size(), values_.size()); ++box) {
      const double level = (*levels)[box];
      values_[box] = std::isnan(level) ? Value{.present = false} : Value{.level = level};
    }
    return {};
  }

  Result<void> read(Reading& reading) override {
    if (retry_.is_due(host_.now())) {
      retry_.fail(host_.now());
      if (auto measured = measure(); !measured) return measured;
    }
    reading.values = values_;
    return {};
  }

  std::optional<Error> shortfall() const override {
    const auto unknown = std::ranges::find(values_, false, &Value::present);
    if (unknown == values_.end()) return std::nullopt;
    const SourceSpec& box = spec_.boxes[unknown - values_.begin()];
    return Error{
        Reason::kNotSupported,
        fmt::format("{} on {} had no counter, or ran at no known speed, when it was sampled",
                    box.counters.front().event, box.pmu),
        "it is sampled again, ever more rarely"};
  }

 private:
  std::string name() const {
    const std::string what = !spec_.has_clock     ? "activity"
                             : spec_.has_activity ? "clock if active"
                                                  : "clock";
    return spec_.boxes.empty() ? what : spec_.boxes.front().pmu + " " + what;
  }

  /// A level for each box; NaN where it is unknown.
  Result<std::vector<double>> sample_boxes() {
    std::vector<Trial> trials;
    for (std::size_t box = 0; box < values_.size(); ++box) {
      if (values_[box].level > 0) continue;
      auto source = opener_.open(spec_.boxes[box]);
      if (!source) return source.error();
      trials.push_back({box, *std::move(source)});
    }
    for (int sample = 0; sample <= kSamples && !trials.empty(); ++sample) {
      if (sample > 0) host_.sleep(kProbeSampleLength);
      for (auto& trial : trials) trial.sample();
    }
    std::vector<double> levels;
    for (const Value& value : values_) levels.push_back(value.level);
    for (const auto& trial : trials) levels[trial.box] = verdict(trial);
    return levels;
  }

  double verdict(const Trial& trial) const {
    // A box that was idle, and now cannot be sampled, stays idle.
    if (std::ssize(trial.rates) < kMajority) return values_[trial.box].present ? 0 : NAN;
    // With no event for activity, a clock that stands still shows a link that is not wired.
    if (!trial.active) return 0;
    return spec_.has_clock ? agreed_speed(trial.rates, spec_.speeds).value_or(NAN) : 1;
  }

  Host& host_;
  SourceOpener& opener_;
  ProbeSpec spec_;
  std::vector<Value> values_;
  BackOff retry_{kFirstRetry, kLongestRetry, host_.now()};
};

}  // namespace

Result<std::unique_ptr<Source>> open_probe_source(Host& host, SourceOpener& opener,
                                                  const ProbeSpec& spec) {
  auto source = std::make_unique<ProbeSource>(host, opener, spec);
  if (const auto measured = source->measure(); !measured) return measured.error();
  return source;
}

}  // namespace pmu
