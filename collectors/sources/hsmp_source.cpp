#include "collectors/sources/hsmp_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "collectors/host/hsmp.h"

namespace pmu {
namespace {

class HsmpSource final : public Source {
 public:
  HsmpSource(Host& host, const SourceSpec& spec, HsmpSpec port)
      : host_(host),
        port_(std::move(port)),
        counters_(spec.counters),
        sampled_at_(host.now()),
        sums_{.values = std::vector<Value>(counters_.size())} {}

  Result<void> read(Reading& reading) override {
    constexpr Duration kLongestGap = std::chrono::seconds{5};
    const Duration now = host_.now();
    const Duration gap = now - std::exchange(sampled_at_, now);
    if (gap > kLongestGap && read_every()) {
      return Error{Reason::kReadFailed,
                   fmt::format("HSMP went unsampled for {:.0f} s", to_seconds(gap))};
    }
    reading = sums_;
    for (std::size_t i = 0; i < counters_.size(); ++i) {
      Value& value = reading.values[i];
      if (counters_[i].level && value.level > 0) continue;  // The peak is fixed at boot.
      const auto sample = read_hsmp(host_, port_, counters_[i].path);
      if (!sample) return sample.error();
      if (counters_[i].level) {
        value.level = *sample;
      } else if (*sample != 0) {
        value.count += gap.count();
      }
    }
    reading.enabled = reading.running = sums_.enabled + gap;
    sums_ = reading;
    return {};
  }

  std::optional<Duration> read_every() const override {
    if (std::ranges::all_of(counters_, &CounterSpec::level)) return std::nullopt;
    return std::chrono::seconds{1};
  }

 private:
  Host& host_;
  HsmpSpec port_;
  std::vector<CounterSpec> counters_;
  Duration sampled_at_;
  Reading sums_;
};

}  // namespace

std::unique_ptr<Source> open_source(Host& host, const SourceSpec& spec, const HsmpSpec& kind) {
  return std::make_unique<HsmpSource>(host, spec, kind);
}

}  // namespace pmu
