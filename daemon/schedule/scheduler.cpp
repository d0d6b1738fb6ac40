#include "daemon/schedule/scheduler.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>

#include "daemon/config/logging.h"

namespace pmu {
namespace {

/// A collector that takes this long over its first reading no longer keeps the daemon from being
/// ready.
constexpr Duration kLongestStart = std::chrono::seconds{20};

/// A scrape with little time has the reader thread replaced sooner, but no sooner than this.
constexpr Duration kLeastPatience = std::chrono::milliseconds{10};

/// The totals of so many removed sets are kept, in case they return.
constexpr std::size_t kMostRetired = 64;

/// Logs those that are new.
void update_warnings(std::vector<std::string>& logged, std::vector<std::string> warnings,
                     const std::string& prefix) {
  for (const auto& warning : warnings) {
    if (std::ranges::count(logged, warning) == 0) spdlog::warn("{}{}", prefix, warning);
  }
  logged = std::move(warnings);
}

Error timeout() {
  return {Reason::kTimeout, "it did not finish reading within the scrape's time",
          "raise Prometheus' scrape_timeout, or look for a stuck driver in the kernel's log"};
}

}  // namespace

struct Scheduler::Entry {
  std::string name;
  std::shared_ptr<const Layout> health_layout;
  std::unique_ptr<Runner> runner;  // Made when it is first enabled, and kept for its totals.
  std::optional<Error> disabled;
  std::vector<std::string> warnings;
  std::shared_ptr<const std::vector<Omission>> omissions;
  std::optional<Duration> energy_refresh;  // If it reads energy, the least time between readings.
  std::size_t sources = 0;
  bool timed_out = false;
};

/// One page in the making. Its deadline's handler owns it.
class Scheduler::Scrape : public std::enable_shared_from_this<Scrape> {
 public:
  Scrape(boost::asio::io_context& io, std::vector<std::shared_ptr<Entry>> entries, Snapshots rest,
         ScrapeDone done)
      : io_(io),
        deadline_(io),
        entries_(std::move(entries)),
        rest_(std::move(rest)),
        done_(std::move(done)),
        inbox_(std::make_shared<Inbox>()) {}

  void start(Duration allowed) {
    inbox_->reports.resize(entries_.size());
    std::vector<std::size_t> asked;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Runner& runner = *entries_[i]->runner;
      if (runner.idle()) {
        inbox_->reports[i] = runner.latest();
      } else if (!entries_[i]->timed_out || runner.busy_for() < allowed) {
        asked.push_back(i);  // One that is still stuck is not waited for again.
      }
    }
    if (asked.empty()) return finish();

    // The quick ones go first, so that their readings are close to the moment of the scrape.
    std::ranges::stable_sort(asked, {}, [&](std::size_t i) { return entries_[i]->sources; });
    inbox_->awaited = asked.size();
    for (const std::size_t i : asked) entries_[i]->runner->request(listen_for(i));
    deadline_.expires_after(allowed);
    deadline_.async_wait(
        [self = shared_from_this()](const auto& /*cancelled*/) { self->finish(); });
  }

 private:
  /// All that the reader thread touches.
  struct Inbox {
    std::mutex mutex;
    std::vector<std::optional<Report>> reports;
    std::size_t awaited = 0;
  };

  std::weak_ptr<const Runner::Listener> listen_for(std::size_t i) {
    return listeners_.emplace_back(std::make_shared<const Runner::Listener>(
        [i, inbox = inbox_, &io = io_, weak = weak_from_this()](const Report& report) {
          const std::scoped_lock lock{inbox->mutex};
          inbox->reports[i] = report;
          if (--inbox->awaited > 0) return;
          boost::asio::post(io, [weak] {
            if (const auto self = weak.lock()) self->deadline_.cancel();
          });
        }));
  }

  void finish() {
    std::unique_lock lock{inbox_->mutex};
    const auto reports = inbox_->reports;
    lock.unlock();

    Snapshots page;
    Snapshots healths;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      Entry& entry = *entries_[i];
      if (!entry.runner) continue;  // A reload has removed it.
      note_timeout(entry, !reports[i]);
      if (reports[i]) page.push_back(reports[i]->snapshot);
      healths.push_back(
          health_snapshot(entry.health_layout, reports[i] ? reports[i]->health : late(entry)));
    }
    page.insert(page.end(), healths.begin(), healths.end());
    page.insert(page.end(), rest_.begin(), rest_.end());
    done_(std::move(page));
  }

  static Health late(const Entry& entry) {
    Health health = entry.runner->latest().health;
    health.up = false;
    health.status = timeout();
    health.units_active = 0;
    return health;
  }

  static void note_timeout(Entry& entry, bool timed_out) {
    if (std::exchange(entry.timed_out, timed_out) == timed_out) return;
    if (timed_out) {
      spdlog::warn("collector {} is down (timeout): {}", entry.name, describe(timeout()));
    } else {
      spdlog::info("collector {} answers in time again", entry.name);
    }
  }

  boost::asio::io_context& io_;
  boost::asio::steady_timer deadline_;
  std::vector<std::shared_ptr<Entry>> entries_;
  Snapshots rest_;
  ScrapeDone done_;
  std::shared_ptr<Inbox> inbox_;
  std::vector<std::shared_ptr<const Runner::Listener>> listeners_;
};

Scheduler::Scheduler(boost::asio::io_context& io, Hardware hardware, bool replays,
                     std::function<void()> machine_changed)
    : io_(io),
      hardware_(std::move(hardware)),
      exporter_{.replays = replays},
      machine_changed_(std::move(machine_changed)) {}

Scheduler::~Scheduler() {
  std::vector<Runner::Retired> closing;
  for (auto& [name, retired] : retired_) closing.push_back(std::move(retired));
  for (const auto& entry : entries_) {
    if (entry->runner) closing.push_back(std::exchange(entry->runner, nullptr)->close(false));
  }
  reader_.finish([&](Duration patience) {
    const auto until = std::chrono::steady_clock::now() + patience;
    return std::ranges::all_of(closing, [&](const Runner::Retired& each) {
      return each.wait_until(until) == std::future_status::ready;
    });
  });
}

void Scheduler::adopt(Entry& entry, CollectorPlan plan) {
  entry.disabled = plan.enabled ? std::nullopt : plan.problem;
  entry.omissions =
      plan.problem ? nullptr : std::make_shared<const std::vector<Omission>>(plan.omissions);
  plan.history = history_->plan_for(plan.name);
  if (plan.history && plan.history->has_every_series && !plan.enabled)
    spdlog::warn("`history.add` has {}, but that collector is off", plan.name);
  update_warnings(entry.warnings, plan.enabled ? plan.warnings : std::vector<std::string>{},
                  plan.name + ": ");
  if (plan.enabled && !entry.runner) {
    Runner::Retired predecessor;
    const auto same_name = [&](const auto& each) { return each.first == plan.name; };
    if (const auto found = std::ranges::find_if(retired_, same_name); found != retired_.end()) {
      predecessor = std::move(found->second);
      retired_.erase(found);
    }
    // A runner that is stuck must not keep the history from being saved at the end.
    auto sink = [history = std::weak_ptr{history_}, name = plan.name](Duration interval,
                                                                      const Snapshot& sample) {
      if (const auto alive = history.lock()) alive->add(name, interval, sample);
    };
    entry.runner = std::make_unique<Runner>(plan.name, reader_.io(), hardware_, machine_changed_,
                                            std::move(sink), std::move(predecessor));
    if (yielded_) entry.runner->set_yielded(true);
  }
  if (plan.reads_energy() && !entry.energy_refresh) energy_round_at_ = hardware_.host->now();
  entry.energy_refresh = plan.reads_energy() ? std::optional{plan.refresh} : std::nullopt;
  entry.sources = plan.sources.size();
  if (entry.runner) entry.runner->adopt(std::move(plan));
}

void Scheduler::retire(Entry& entry) {
  if (!entry.runner) return;
  retired_.emplace_back(entry.name, std::exchange(entry.runner, nullptr)->close(true));
}

void Scheduler::reconcile(PlannedMachine planned_machine) {
  if (planned_machine.only_workloads) {
    for (CollectorPlan& plan : planned_machine.plan.collectors) {
      Entry& entry = **std::ranges::find(entries_, plan.name, &Entry::name);
      adopt(entry, std::move(plan));
    }
    return reader_.hurry();
  }

  update_warnings(warnings_, std::move(planned_machine.plan.warnings), "");
  auto leaving = std::exchange(entries_, {});
  for (CollectorPlan& plan : planned_machine.plan.collectors) {
    const auto old = std::ranges::find(leaving, plan.name, &Entry::name);
    Entry& entry = *entries_.emplace_back(
        old != leaving.end() ? *old : std::make_shared<Entry>(plan.name, health_layout(plan.name)));
    if (old != leaving.end()) leaving.erase(old);
    adopt(entry, std::move(plan));
  }
  for (const auto& entry : leaving) retire(*entry);
  while (retired_.size() > kMostRetired) retired_.pop_front();
  reader_.hurry();
  machine_ = machine_snapshot(planned_machine.survey);
  for (const auto& go : std::exchange(awaiting_a_plan_, {})) go();
}

void Scheduler::when_planned(const std::function<void()>& go) {
  if (machine_) return go();
  awaiting_a_plan_.push_back(go);
}

void Scheduler::set_reloaded_well(bool well) { exporter_.reloaded_well = well; }

void Scheduler::set_yielded(bool yielded) {
  yielded_ = yielded;
  for (const auto& entry : entries_) {
    if (entry->runner) entry->runner->set_yielded(yielded);
  }
  reader_.hurry();
}

bool Scheduler::has_released() const {
  return std::ranges::all_of(entries_, [](const auto& entry) {
    return !entry->runner || entry->runner->latest().yielded;
  });
}

void Scheduler::call_energy_round_if_due() {
  const Duration now = hardware_.host->now();
  const auto is_too_soon = [&](const auto& entry) {
    return entry->energy_refresh && now - energy_round_at_ < *entry->energy_refresh;
  };
  if (std::ranges::any_of(entries_, is_too_soon)) return;
  energy_round_at_ = now;
  for (const auto& entry : entries_) {
    if (entry->energy_refresh) entry->runner->call_energy_round();
  }
}

void Scheduler::scrape(std::vector<std::string> collectors, Duration allowed, ScrapeDone done) {
  std::vector<std::shared_ptr<Entry>> wanted;
  for (const auto& entry : entries_) {
    const bool named = collectors.empty() || std::ranges::binary_search(collectors, entry->name);
    if (named && !entry->disabled) wanted.push_back(entry);
  }
  const auto reads_energy = [](const auto& entry) { return entry->energy_refresh.has_value(); };
  if (std::ranges::any_of(wanted, reads_energy)) call_energy_round_if_due();
  exporter_.lost_log_lines = lost_log_lines();
  Snapshots rest{machine_, exporter_snapshot(exporter_), history_->status_snapshot(),
                 process_.read()};
  std::make_shared<Scrape>(io_, std::move(wanted), std::move(rest), std::move(done))
      ->start(allowed);
  reader_.hurry(std::clamp(allowed / 8, kLeastPatience, ReaderThread::kPatience));
}

bool Scheduler::ready() const {
  return machine_ && std::ranges::all_of(entries_, [](const auto& entry) {
           return entry->disabled || entry->runner->latest().snapshot ||
                  entry->runner->busy_for() > kLongestStart;
         });
}

bool Scheduler::works(Duration limit) const {
  bool some_are_stuck = false;
  for (const auto& entry : entries_) {
    if (entry->disabled) continue;
    if (entry->runner->busy_for() > limit) {
      some_are_stuck = true;
    } else if (entry->runner->latest().health.up) {
      return true;
    }
  }
  return !some_are_stuck;
}

std::vector<CollectorState> Scheduler::states() const {
  std::vector<CollectorState> states;
  for (const auto& entry : entries_) {
    const Health health =
        entry->disabled ? Health{.status = *entry->disabled} : entry->runner->latest().health;
    const Error status = entry->timed_out && !entry->disabled ? timeout() : health.status;
    states.push_back({entry->name, status.reason, status.message, status.fix, entry->omissions,
                      health.never_counted});
  }
  return states;
}

}  // namespace pmu
