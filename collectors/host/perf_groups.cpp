#include "collectors/host/perf_groups.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace pmu {

struct PerfGroups::Events {
  Events(std::vector<UniqueFd> opened, bool shared)
      : descriptors(std::move(opened)), is_shared(shared) {}
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() {
    // A BPF map holds on to the events for a moment, and whoever we yield to needs the counters
    // now.
    if (is_shared) ::ioctl(descriptors.front().get(), PERF_EVENT_IOC_DISABLE, 0);
  }

  std::vector<UniqueFd> descriptors;
  bool is_shared;
};

class PerfGroups::Reader final : public PerfGroup {
 public:
  explicit Reader(std::shared_ptr<const Events> events)
      : events_(std::move(events)),
        record_(kHeaderWords + events_->descriptors.size()),
        start_(record_) {}

  /// Counts from now on, in a group that was open before. False if that group has stopped.
  bool join() {
    Reading reading;
    if (!read(reading) || reading.values.size() != events_->descriptors.size()) return false;
    start_ = record_;
    return read(reading) && reading.enabled > Duration::zero();
  }

  Result<void> read(Reading& reading) override {
    const ssize_t size = ::read(descriptor(0), record_.data(), record_.size() * sizeof(record_[0]));
    if (size < 0) return system_error(errno, "read");
    // An event in its error state reads as an empty file.
    reading.values.resize(
        size == 0 ? 0 : std::min<std::size_t>(record_[0], events_->descriptors.size()));
    reading.enabled = Duration{since_start(1)};
    reading.running = Duration{since_start(2)};
    for (std::size_t i = 0; i < reading.values.size(); ++i) {
      reading.values[i] = {.count = since_start(kHeaderWords + i)};
    }
    return {};
  }

  int descriptor(std::size_t event) const override { return events_->descriptors.at(event).get(); }

 private:
  static constexpr std::size_t kHeaderWords = 3;  // The number of values, then the two times.

  std::uint64_t since_start(std::size_t word) const { return record_[word] - start_[word]; }

  std::shared_ptr<const Events> events_;
  std::vector<std::uint64_t> record_;
  std::vector<std::uint64_t> start_;
};

Result<std::unique_ptr<PerfGroup>> PerfGroups::open(const PerfGroupSpec& spec) {
  Key key{spec.perf_type, spec.cpu, {}};
  std::unique_lock lock{mutex_, std::defer_lock};
  if (spec.shared) {
    for (const CounterSpec& counter : spec.counters) std::get<2>(key).push_back(counter.encoding);
    lock.lock();
    if (const auto events = shared_[key].lock()) {
      auto reader = std::make_unique<Reader>(events);
      if (reader->join()) return reader;
    }
  }
  auto descriptors = opener_.open_perf_group(spec);
  if (!descriptors) return descriptors.error();
  const auto events = std::make_shared<const Events>(*std::move(descriptors), spec.shared);
  if (spec.shared) shared_[key] = events;
  return std::make_unique<Reader>(events);
}

}  // namespace pmu
