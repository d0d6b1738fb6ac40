#include "collectors/sources/file_source.h"

#include <cerrno>

namespace pmu {
namespace {

class FileSource final : public Source {
 public:
  FileSource(Host& host, const SourceSpec& spec, std::unique_ptr<NumberFile> file,
             std::int64_t first)
      : host_(host),
        counter_(spec.counters.front()),
        wraps_in_(spec.wraps_in),
        file_(std::move(file)),
        opened_at_(host.now()),
        previous_(first) {}

  Result<void> read(Reading& reading) override {
    const auto value = file_->read();
    if (!value) {
      // A sysfs file whose device has gone gives ENODEV for ever, even if the device returns.
      Error error = value.error();
      if (error.code == ENODEV) error.cause = Cause::kSourceDied;
      return error;
    }
    if (!counter_.level) {
      if (*value < previous_ && !can_have_wrapped_to(*value)) {
        return Error{Reason::kReadFailed, counter_.path + " went backwards"}.with_cause(
            Cause::kSourceDied);
      }
      count_ +=
          static_cast<std::uint64_t>(*value - previous_) + (*value < previous_ ? counter_.wrap : 0);
      previous_ = *value;
      previous_at_ = host_.now();
    }
    reading.enabled = reading.running = host_.now() - opened_at_;
    reading.values.assign(1, {.count = count_, .level = static_cast<double>(*value)});
    return {};
  }

 private:
  /// A counter that was reset, as by a suspend, looks like one that has wrapped too soon.
  bool can_have_wrapped_to(std::int64_t value) {
    if (counter_.wrap == 0) return false;
    if (!wraps_in_) return true;
    const double share_of_range =
        1 - (static_cast<double>(previous_) - static_cast<double>(value)) /
                static_cast<double>(counter_.wrap);
    return share_of_range >= 0 &&
           share_of_range * to_seconds(*wraps_in_) <= to_seconds(host_.now() - previous_at_) + 0.1;
  }

  Host& host_;
  CounterSpec counter_;
  std::optional<Duration> wraps_in_;
  std::unique_ptr<NumberFile> file_;
  Duration opened_at_;
  std::int64_t previous_;
  Duration previous_at_ = opened_at_;
  std::uint64_t count_ = 0;
};

}  // namespace

Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const FileSpec& /*kind*/) {
  const CounterSpec& counter = spec.counters.at(0);
  auto file = host.open_number_file(counter);
  if (!file) {
    Error error = file.error();
    if (error.reason == Reason::kPermissionDenied) {
      error.fix = host.privileges().can_use_sudo
                      ? "run it with sudo"
                      : "only root may read it; grant CAP_DAC_READ_SEARCH, or let the service's "
                        "group read it";
    }
    return error;
  }
  const auto first = counter.level ? 0 : (*file)->read();
  if (!first) return first.error();
  return std::make_unique<FileSource>(host, spec, *std::move(file), *first);
}

}  // namespace pmu
