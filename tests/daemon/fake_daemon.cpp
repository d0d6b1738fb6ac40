#include "tests/daemon/fake_daemon.h"

#include <boost/asio/executor_work_guard.hpp>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "collectors/sources/sources.h"

namespace pmu::test {

using namespace std::chrono_literals;

Page::Page(const Snapshots& snapshots) {
  for (const auto& snapshot : snapshots) {
    const double* next = snapshot->values.data();
    for (const Family& family : *snapshot->layout) {
      for (const Labels& labels : family.series) {
        const double value = *std::exchange(next, next + family.values_per_series());
        if (std::isnan(value)) continue;
        series[{family.name, labels}] = value;
        lines += family.values_per_series();
      }
    }
  }
}

std::optional<double> Page::sum(const std::string& name, const Labels& labels) const {
  std::optional<double> total;
  for (const auto& [key, value] : series) {
    if (key.first == name && std::ranges::includes(key.second, labels)) {
      total = total.value_or(0) + value;
    }
  }
  return total;
}

std::string Page::reason(const std::string& collector) const {
  for (const auto name : kReasonNames) {
    const Labels labels{{"collector", collector}, {"reason", std::string{name}}};
    if (sum("pmu_collector_status_info", labels)) return std::string{name};
  }
  return "";
}

struct FakeDaemon::Below {
  explicit Below(FakeMachine machine) : host(std::move(machine)) {}

  FakeHost host;
  Sources sources{host, nullptr};
  Surveyor surveyor{host};
};

class FakeDaemon::Log {
 public:
  Log() { spdlog::set_default_logger(std::make_shared<spdlog::logger>("test", sink_)); }
  ~Log() { spdlog::set_default_logger(former_); }

  std::vector<std::string> lines() const { return sink_->last_formatted(); }

 private:
  std::shared_ptr<spdlog::logger> former_ = spdlog::default_logger();
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> sink_ =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(4096);
};

FakeDaemon::FakeDaemon(FakeMachine machine, const Settings& settings,
                       const std::function<void(FakeHost&)>& prepare)
    : log_(std::make_unique<Log>()), below_(std::make_shared<Below>(std::move(machine))) {
  if (prepare) prepare(host());
  replanner_.emplace(io(), std::shared_ptr<Surveyor>{below_, &below_->surveyor},
                     [this](PlannedMachine planned_machine) {
                       scheduler_->reconcile(std::move(planned_machine));
                     });
  scheduler_.emplace(io(), Hardware{{below_, &below_->host}, {below_, &below_->sources}}, false,
                     [this] { replanner_->look(); });
  if (!reload(settings)) throw std::runtime_error("there is no first plan");
  scrape_together(1);
}

FakeDaemon::~FakeDaemon() {
  stop();
  io_.reset();  // A plan that is still on its way holds the host too.
  // A thread that was left behind in a read must end before the log changes hands.
  host().unblock();
  const std::weak_ptr below = std::exchange(below_, nullptr);
  while (!below.expired()) std::this_thread::sleep_for(1ms);
}

FakeHost& FakeDaemon::host() { return below_->host; }

std::vector<Page> FakeDaemon::scrape_together(std::size_t scrapers, Duration allowed) {
  std::vector<Page> pages;
  for (std::size_t i = 0; i < scrapers; ++i) {
    scheduler_->scrape({}, allowed, [&](const Snapshots& page) { pages.emplace_back(page); });
  }
  run_until([&] { return pages.size() == scrapers; });
  return pages;
}

Page FakeDaemon::tick(Duration allowed) {
  host().advance(1s);
  return scrape_together(1, allowed).front();
}

void FakeDaemon::run_until(const std::function<bool()>& done) {
  const auto work = boost::asio::make_work_guard(io());
  const auto give_up_at = std::chrono::steady_clock::now() + 2 * kPatience;
  for (io().restart(); !done(); io().run_one_for(5ms)) {
    if (std::chrono::steady_clock::now() > give_up_at) throw std::runtime_error("waited in vain");
  }
}

bool FakeDaemon::reload(const Result<Settings>& settings) {
  reloaded_well_.reset();
  replanner_->reload(
      {.load = [settings] { return settings; },
       .done = [this](const Result<void>& result) { reloaded_well_ = static_cast<bool>(result); }});
  run_until([this] { return reloaded_well_.has_value(); });
  return *reloaded_well_;
}

void FakeDaemon::stop() {
  scheduler_.reset();
  replanner_.reset();
}

std::vector<std::string> FakeDaemon::logged(const std::string& words) const {
  auto lines = log_->lines();
  std::erase_if(lines, [&](const auto& line) { return line.find(words) == std::string::npos; });
  return lines;
}

}  // namespace pmu::test
