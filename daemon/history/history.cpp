#include "daemon/history/history.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "daemon/history/store.h"

namespace pmu {
namespace {

// Less than this is the time that it takes to read two clocks on a busy machine.
constexpr Duration kSmallestStep = std::chrono::milliseconds{50};

auto identity_of(const Block& block) {
  return std::tuple{block.head.collector, block.head.first, block.head.started};
}

}  // namespace

Duration clock_offset() {
  using std::chrono::steady_clock;
  while (true) {
    const auto before = steady_clock::now();
    const Duration offset =
        std::chrono::system_clock::now().time_since_epoch() - before.time_since_epoch();
    if (steady_clock::now() - before < kSmallestStep / 4) return offset;
  }
}

History::History(std::function<Duration()> offset)
    : measure_offset_(std::move(offset)),
      first_offset_(std::chrono::round<Milliseconds>(measure_offset_())),
      offset_(first_offset_) {}

void History::configure(const HistoryConfig& config) {
  recent_->set_limits(config);
  const std::string path = config.enabled ? config.path : "";
  std::shared_ptr<Archive> leaving;  // It is closed after the lock is released.
  const std::scoped_lock lock{mutex_};
  if (path != (archive_ ? config_.path : "")) {
    leaving = std::exchange(archive_,
                            path.empty() ? nullptr : std::make_shared<Archive>(config, recent_));
  } else if (archive_ && config != config_) {
    archive_->set_limits(config);
  }
  config_ = config;
}

std::optional<HistoryPlan> History::plan_for(const std::string& collector) const {
  const std::scoped_lock lock{mutex_};
  if (!config_.enabled) return std::nullopt;
  return HistoryPlan{config_.interval, first_offset_,
                     std::ranges::count(config_.add, collector) > 0};
}

bool History::is_on() const {
  const std::scoped_lock lock{mutex_};
  return config_.enabled;
}

std::shared_ptr<Archive> History::archive() const {
  const std::scoped_lock lock{mutex_};
  return archive_;
}

void History::add(const std::string& collector, Duration interval, const Snapshot& sample) {
  using std::chrono::round;
  const Duration measured = measure_offset_();
  std::unique_lock lock{mutex_};
  if (std::chrono::abs(measured - offset_) > kSmallestStep) offset_ = measured;
  const auto started = round<Milliseconds>(sample.read_at);
  const BlockHead head{collector, started + round<Milliseconds>(offset_), started,
                       round<Milliseconds>(interval)};
  lock.unlock();
  recent_->add(head, sample);
}

Result<Answer> History::answer(const Query& query) const {
  const Blocks in_memory = recent_->between(query.from, query.to);
  std::set<decltype(identity_of({}))> identities;
  for (const auto& block : in_memory) identities.insert(identity_of(*block));

  AnswerBuilder builder{query};
  const auto disk = archive();
  const bool is_whole =
      !disk || disk->for_each_block(query.from, query.to, [&](const Block& block) {
        if (!identities.contains(identity_of(block))) builder.add(block);
      });
  for (const auto& block : in_memory) builder.add(*block);
  auto answer = std::move(builder).finish(recent_->families());
  if (answer) answer->lacks_the_disk = !is_whole;
  return answer;
}

std::optional<DiskStatus> History::disk_status() const {
  const auto disk = archive();
  return disk ? std::optional{disk->status()} : std::nullopt;
}

std::shared_ptr<const Snapshot> History::status_snapshot() const {
  static const auto layout = [] {
    std::vector<Labels> reasons;
    for (const auto reason : kDiskReasons) reasons.push_back({{"reason", std::string{reason}}});
    return std::make_shared<const Layout>(
        Layout{{"pmu_history_status_info",
                "Always 1; the reason is ok, or why the history is not reaching its path.",
                MetricType::kGauge,
                {},
                reasons},
               {"pmu_history_disk_bytes",
                "The size of the history's store.",
                MetricType::kGauge,
                {},
                {Labels{}}},
               {"pmu_history_damaged_stores_total",
                "Stores that were found damaged, and set aside.",
                MetricType::kCounter,
                {},
                {Labels{}}}});
  }();
  const auto status = disk_status();
  std::vector<double> values;
  for (const auto reason : kDiskReasons)
    values.push_back(status && status->reason() == reason ? 1 : std::nan(""));
  values.push_back(status ? static_cast<double>(status->bytes) : std::nan(""));
  values.push_back(status ? static_cast<double>(status->set_aside) : std::nan(""));
  return std::make_shared<const Snapshot>(layout, std::move(values));
}

Result<Answer> answer_from_store(const std::string& folder, const Query& query) {
  auto store = Store::open(folder, false);
  if (!store) return store.error();
  const auto numbers = store->find(query.from, query.to);
  if (!numbers) return numbers.error();
  AnswerBuilder builder{query};
  for (std::span rest{*numbers}; !rest.empty();) {
    const auto some = rest.first(std::min<std::size_t>(rest.size(), kBlocksInARead));
    const auto blocks = store->read(some);
    if (!blocks) return blocks.error();
    for (const auto& block : *blocks) builder.add(*block);
    rest = rest.subspan(some.size());
  }
  return std::move(builder).finish({});
}

}  // namespace pmu
