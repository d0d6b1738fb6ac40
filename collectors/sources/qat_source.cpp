#include "collectors/sources/qat_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "collectors/model/accelerator.h"
#include "collectors/sources/qat_telemetry.h"

namespace pmu {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr milliseconds kSampleLength = 1s;
constexpr Duration kPollEvery = 500ms;
constexpr Duration kStaleAfter = 2500ms;
/// So many samples that we were too slow to see are taken to be like the next one.
constexpr std::uint64_t kMostMissed = 4;

static_assert(kTelemetrySumScale * kSampleLength.count() == 1);

/// Adds each sample to the sums once, evenly over a second. Added at a stroke, 14 or 16 samples
/// would fall between scrapes that are 15 s apart, and a busy engine would seem to exceed 100%.
class Sums {
 public:
  explicit Sums(std::size_t fields) : sums_(fields) {}

  void add(std::vector<std::uint64_t> values, milliseconds length) {
    backlog_.push_back({std::move(values), length});
  }

  /// Moves on by `time`, or by more if that keeps the backlog short.
  void advance(milliseconds time) {
    constexpr milliseconds kLongestBacklog = 2s;
    milliseconds waiting{};
    for (const auto& sample : backlog_) waiting += sample.left;
    time = std::max(time, waiting - kLongestBacklog);
    while (time > 0ms && !backlog_.empty()) {
      auto& [values, left] = backlog_.front();
      const milliseconds step = std::min(time, left);
      for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += values[i] * step.count();
      covered_ += step;
      time -= step;
      left -= step;
      if (left == 0ms) backlog_.pop_front();
    }
  }

  std::uint64_t of(std::size_t field) const { return sums_[field]; }
  milliseconds covered() const { return covered_; }

 private:
  struct Waiting {
    std::vector<std::uint64_t> values;
    milliseconds left;
  };

  std::deque<Waiting> backlog_;
  std::vector<std::uint64_t> sums_;
  milliseconds covered_{};
};

class QatSource final : public Source {
 public:
  QatSource(Host& host, const SourceSpec& spec, const QatSpec& kind)
      : host_(host),
        address_(kind.pci_address),
        telemetry_(host, kind.pci_address, kind.turns_on),
        latest_(spec.counters.size()),
        sums_(spec.counters.size()) {
    for (const auto& counter : spec.counters) {
      fields_.push_back(
          {counter.path.substr(counter.level ? 0 : kTelemetrySum.size()), counter.level});
    }
    (void)poll(host.now());  // The first look only finds out where things stand.
  }

  Result<void> read(Reading& reading) override {
    const Duration now = host_.now();
    if (auto polled = poll(now); !polled) return polled;
    const bool started = flowing_ && now >= summed_until_;
    if (started) {
      const auto elapsed = std::chrono::floor<milliseconds>(now - summed_until_);
      sums_.advance(elapsed);
      summed_until_ += elapsed;
    }

    reading.enabled = reading.running = sums_.covered();
    reading.values.assign(fields_.size(), {.present = false});
    for (std::size_t i = 0; started && i < fields_.size(); ++i) {
      if (!latest_[i]) continue;
      reading.values[i] = fields_[i].level ? Value{.level = static_cast<double>(*latest_[i])}
                                           : Value{.count = sums_.of(i)};
    }
    return {};
  }

  std::optional<Duration> read_every() const override {
    return number_ ? std::optional{kPollEvery} : std::nullopt;
  }

  std::optional<Error> shortfall() const override { return shortfall_; }

 private:
  struct Field {
    std::string name;
    bool level;
  };

  void stop(Error why) {
    sums_.advance(milliseconds::max());
    flowing_ = false;
    shortfall_ = std::move(why);
  }

  Result<void> poll(Duration now) {
    auto sample = telemetry_.read();
    if (sample && !sample->contains("sample_cnt")) {
      sample = Error{Reason::kNotSupported,
                     fmt::format("the telemetry of QAT device {} has no sample_cnt", address_)};
    }
    if (!sample) {
      number_.reset();
      stop(sample.error());
      return {};
    }

    // Until a sample arrives the driver shows zeros, or an earlier run's last sample.
    const std::uint64_t number = sample->at("sample_cnt");
    const auto before = std::exchange(number_, number);
    if (before != number) {
      changed_at_ = now;
      shortfall_.reset();
    }
    if (before && before != number && number != 0) {
      return take(*sample, flowing_ && number > *before ? number - *before - 1 : 0, now);
    }
    if (now - changed_at_ > kStaleAfter) {
      stop({Reason::kReadFailed,
            fmt::format("the telemetry of QAT device {} gives no new samples", address_),
            "look for a fault of the device in the kernel's log"});
    }
    return {};
  }

  Result<void> take(const QatSample& sample, std::uint64_t missed, Duration now) {
    std::vector<std::uint64_t> values;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const auto found = sample.find(fields_[i].name);
      latest_[i] = found == sample.end() ? std::nullopt : std::optional{found->second};
      values.push_back(latest_[i].value_or(0));
    }
    // A head start, so that the sums do not run dry when a sample is seen one poll late.
    if (!std::exchange(flowing_, true)) summed_until_ = now + kPollEvery;
    const bool can_estimate = missed <= kMostMissed;
    sums_.add(std::move(values), kSampleLength * static_cast<int>(can_estimate ? missed + 1 : 1));
    if (can_estimate) return {};
    return Error{Reason::kReadFailed,
                 fmt::format("{} samples of QAT device {} went unread", missed, address_)};
  }

  Host& host_;
  std::string address_;
  QatTelemetry telemetry_;
  std::vector<Field> fields_;
  std::vector<std::optional<std::uint64_t>> latest_;
  Sums sums_;
  std::optional<std::uint64_t> number_;  // The last sample_cnt; nothing while telemetry is off.
  Duration changed_at_{};
  Duration summed_until_{};
  bool flowing_ = false;
  std::optional<Error> shortfall_;
};

}  // namespace

std::unique_ptr<Source> open_source(Host& host, const SourceSpec& spec, const QatSpec& kind) {
  return std::make_unique<QatSource>(host, spec, kind);
}

}  // namespace pmu
