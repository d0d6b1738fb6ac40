#include "collectors/sources/power_meter_source.h"

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <utility>

namespace pmu {
namespace {

class PowerMeterSource final : public Source {
 public:
  PowerMeterSource(Host& host, std::string path, std::unique_ptr<NumberFile> file)
      : host_(host), path_(std::move(path)), file_(std::move(file)), sampled_at_(host.now()) {}

  Result<void> read(Reading& reading) override {
    constexpr Duration kLongestGap = std::chrono::seconds{5};
    constexpr std::int64_t kMostMicrowatts = 10'000'000'000;
    const auto microwatts = file_->read();
    if (!microwatts) {
      Error error = microwatts.error();
      if (error.code == ENODEV) error.cause = Cause::kSourceDied;
      return error;
    }
    if (*microwatts < 0 || *microwatts > kMostMicrowatts) {
      return Error{Reason::kReadFailed, path_ + " gave a power that no socket can draw"};
    }
    const Duration now = host_.now();
    const Duration gap = now - std::exchange(sampled_at_, now);
    if (gap > kLongestGap) {
      return Error{Reason::kReadFailed,
                   fmt::format("{} went unsampled for {:.0f} s", path_, to_seconds(gap))};
    }
    sampled_ += gap;
    microjoules_ += std::llround(static_cast<double>(*microwatts) * to_seconds(gap));
    reading = {.enabled = sampled_, .running = sampled_, .values = {{.count = microjoules_}}};
    return {};
  }

  /// The history's reading each second comes first, so that there is only one.
  std::optional<Duration> read_every() const override { return std::chrono::milliseconds{1100}; }

 private:
  Host& host_;
  std::string path_;
  std::unique_ptr<NumberFile> file_;
  Duration sampled_at_;
  Duration sampled_{};
  std::uint64_t microjoules_ = 0;
};

}  // namespace

Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const PowerMeterSpec& /*kind*/) {
  const CounterSpec& counter = spec.counters.at(0);
  auto file = host.open_number_file(counter);
  if (!file) return file.error();
  return std::make_unique<PowerMeterSource>(host, counter.path, *std::move(file));
}

}  // namespace pmu
