#include "collectors/metrics/collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <map>
#include <numeric>

#include "collectors/sources/probe_source.h"

namespace pmu {
namespace {

constexpr Duration kShortestWindow = std::chrono::milliseconds{500};

/// A probe reads as a level for each of its boxes.
SourceSpec as_levels(const ProbeSpec& probe) {
  return {.counters = std::vector<CounterSpec>(probe.boxes.size(), {.level = true})};
}

}  // namespace

/// Telemetry that is off, or yet to give a sample, reads without an error and measures nothing.
bool Collector::Slot::is_silent() const { return is_telemetry && !feed->tally().measured_any(); }

Collector::Collector(Host& host, SourceOpener& opener) : host_(host), opener_(opener) {}

std::vector<Collector::Slot> Collector::take_or_make_slots(const CollectorPlan& plan) {
  std::vector<Slot> slots;
  for (const auto& probe : plan.probes) {
    const auto old = std::ranges::find(plan_.probes, probe);
    Slot slot{.programmable = std::ranges::any_of(probe.boxes, &SourceSpec::programmable)};
    if (old != plan_.probes.end()) slot.feed = std::move(slots_[old - plan_.probes.begin()].feed);
    if (!slot.feed) slot.feed = std::make_unique<Feed>(as_levels(probe));
    slot.feed->set_open([this, &probe] { return open_probe_source(host_, opener_, probe); });
    slots.push_back(std::move(slot));
  }

  std::multimap<std::string, std::size_t> old_sources;
  for (std::size_t i = 0; i < plan_.sources.size(); ++i)
    old_sources.emplace(plan_.sources[i].box(), i);
  std::map<std::string, std::size_t> boxes;
  for (const auto& spec : plan.sources) {
    const std::string box = spec.box();
    Slot slot{.programmable = spec.programmable,
              .is_telemetry = spec.rules().is_telemetry,
              .box = boxes.try_emplace(box, boxes.size()).first->second};
    for (auto [old, end] = old_sources.equal_range(box); old != end && !slot.feed; ++old) {
      if (plan_.sources[old->second] != spec) continue;
      slot.feed = std::move(slots_[plan_.probes.size() + old->second].feed);
    }
    if (!slot.feed) slot.feed = std::make_unique<Feed>(spec);
    slot.feed->set_open([this, &spec] { return opener_.open(spec); });
    slot.feed->set_paced(spec.counts_energy && plan.history);
    slots.push_back(std::move(slot));
  }
  health_.units_discovered = boxes.size();
  return slots;
}

void Collector::adopt(CollectorPlan plan) {
  if (read_at_ && plan == plan_) return;
  // The page is laid out again only for a layout that is new.
  if (plan.layout == plan_.layout) plan.layout = plan_.layout;
  // What the old sources have counted since the last reading still belongs in the totals.
  if (!slots_.empty()) read();
  for (auto& series : series_) series.settle({.tallies = tallies_, .scratch = scratch_});
  const bool samples_as_before = plan_.samples && plan_.interval == plan.interval;

  slots_ = take_or_make_slots(plan);
  plan_ = std::move(plan);  // The slots refer to its specs, which keep their addresses.
  health_.planned_coverage = plan_.coverage;
  health_.never_counted.reset();
  tallies_.clear();
  for (const auto& slot : slots_) tallies_.push_back(&slot.feed->tally_for_scrapes());
  std::vector<std::size_t> every_source(slots_.size());
  std::iota(every_source.begin(), every_source.end(), 0);
  scrape_route_ = Route{plan_, every_source, Route::kLeastInAScrape};
  timer_route_ = Route{plan_, every_source, Route::kLeastInASample};
  series_.clear();
  const auto accounts = ledger_.open_accounts(*plan_.layout);
  for (const auto& family : *plan_.layout) {
    for (std::size_t i = 0; i < family.series.size(); ++i) {
      series_.emplace_back(plan_.series[series_.size()], family, *accounts[series_.size()],
                           tallies_);
    }
  }

  if (plan_.cgroups) {
    if (!cgroups_) cgroups_.emplace(host_);
    cgroups_->adopt(*plan_.cgroups);
  }
  if (cgroups_) cgroups_->reconcile_with(ledger_);

  open_sources();
  if (!samples_as_before) {
    // On the history's deadlines, one wake-up and one reading serve both.
    sample_at_ = plan_.history && plan_.samples
                     ? plan_.history->next_deadline(host_.now(), plan_.interval)
                     : host_.now() + plan_.interval;
  }
  read();
  adopt_history();
}

void Collector::adopt_history() {
  std::vector<const Tally*> tallies;
  for (const Slot& slot : slots_) tallies.push_back(&slot.feed->tally());
  history_.adopt(plan_, std::move(tallies), ledger_);
  history_route_ = Route{plan_, history_.sources(), Route::kLeastInASample};
  history_at_.reset();
  if (!plan_.history || slots_.empty()) return;
  if (!history_.empty() || plan_.reads_energy() ||
      (plan_.cgroups && plan_.history->has_every_series))
    history_at_ = plan_.history->next_deadline(host_.now(), history_period());
}

Duration Collector::history_period() const {
  return plan_.reads_energy() ? plan_.refresh : plan_.history->interval;
}

Duration Collector::sample_interval() const {
  const Duration period = history_period();
  return period * ((plan_.history->interval + period - Duration{1}) / period);
}

std::optional<Snapshot> Collector::sample_for_history() {
  const Duration now = host_.now();
  history_at_ = plan_.history->next_deadline(now, history_period());
  const Duration deadline = *history_at_ - history_period();
  open_sources();
  for (const Slot& slot : slots_) {
    if (slot.feed->is_paced()) slot.feed->read_in_turn(now);
  }
  if ((deadline + plan_.history->clock_offset) % sample_interval() != Duration::zero()) return {};

  if (plan_.cgroups) {
    Feed& feed = *slots_.front().feed;
    feed.read(now);
    cgroups_->update(feed, HUGE_VAL);  // The windows of a set's gauges are the scrapes'.
    Snapshot sample = cgroups_->totals(feed.tally());
    sample.read_at = deadline;
    return sample;
  }
  if (history_.empty()) return {};
  if (read_at() < deadline) {
    history_route_.follow(host_, [&](std::size_t source) {
      if (Feed& feed = *slots_[source].feed; !feed.is_paced()) feed.read(now);
    });
  }
  return history_.sample(deadline, sample_interval(), series_);
}

void Collector::open_sources() {
  // Probes come first, and have given their counters back before the rest open.
  const Duration now = host_.now();
  for (auto& slot : slots_) {
    if (yielded_ && slot.programmable) {
      slot.feed->release({Reason::kYielded, "its counters are released for another tool",
                          "they are taken back when the yield lock is free"});
    } else {
      slot.feed->open_if_due(now);
    }
  }
}

void Collector::set_yielded(bool yielded) {
  if (yielded == yielded_) return;
  read();
  yielded_ = yielded;
  read();
}

void Collector::catch_up() {
  const Duration now = host_.now();
  // The others are left alone: over one long interval, a time without a counter is estimated.
  for (auto& slot : slots_) {
    if (slot.feed->read_every()) slot.feed->read(now);
  }
  if (plan_.cgroups && cgroups_->look(*slots_.front().feed)) read();
}

void Collector::on_timer() {
  const bool is_only_a_look = plan_.cgroups && host_.now() < next_reading();
  if (!is_only_a_look || cgroups_->look(*slots_.front().feed)) read(true);
}

void Collector::refresh() {
  if (!read_at_ || host_.now() - *read_at_ >= plan_.refresh) read();
}

void Collector::read(bool on_timer) {
  const Duration started = host_.now();
  const bool samples = on_timer && plan_.samples && started >= sample_at_;
  open_sources();
  const Route& route = on_timer ? timer_route_ : scrape_route_;
  route.follow(host_, [&](std::size_t source) { slots_[source].feed->read_for_a_scrape(started); });
  update_series(samples);
  list_what_never_counted();
  assess();
  add_coverage();
  snapshot_.reset();

  const Duration finished = host_.now();
  read_at_ = started;
  health_.duration_seconds = to_seconds(finished - started);
  if (samples) {
    // The deadlines are absolute, and those that were missed are not made up for.
    sample_at_ += plan_.interval * ((finished - sample_at_) / plan_.interval + 1);
  }
}

void Collector::update_series(bool takes_sample) {
  const Round round{tallies_, takes_sample,
                    to_seconds(std::min(plan_.interval / 2, kShortestWindow)), scratch_};
  for (auto& series : series_) series.update(round);
  if (plan_.cgroups) cgroups_->update(*slots_.front().feed, round.shortest_window);
  for (const CeilingPlan& ceiling : plan_.ceilings) {
    Series& gauge = series_[ceiling.gauge];
    Series& shares = series_[ceiling.shares];
    if (shares.take_excess() && ceiling.can_refute) gauge.refute();
    if (!gauge.is_refuted()) continue;
    gauge.withhold();
    shares.withhold();
  }
}

std::optional<Error> Collector::why_series_are_withheld() const {
  for (const CeilingPlan& ceiling : plan_.ceilings) {
    if (!series_[ceiling.gauge].is_refuted()) continue;
    return Error{Reason::kNotSupported,
                 fmt::format("{} cannot be true, as more than that was measured", ceiling.name),
                 ceiling.fix};
  }
  if (!health_.never_counted) return std::nullopt;
  const auto first = std::ranges::find(*health_.never_counted, false, &Omission::optional);
  return first == health_.never_counted->end() ? std::nullopt : std::optional{first->error};
}

void Collector::list_what_never_counted() {
  const auto count = std::ranges::count_if(series_, &Series::has_never_counted);
  if (count == (health_.never_counted ? std::ssize(*health_.never_counted) : 0)) return;
  std::vector<Omission> omissions;
  std::size_t position = 0;
  for (const Family& family : *plan_.layout) {
    for (const Labels& labels : family.series) {
      const bool is_optional = plan_.series[position].optional;
      if (!series_[position++].has_never_counted()) continue;
      const std::string message = fmt::format("the counter for {}{} is listed, and has never moved",
                                              family.name, braced(labels));
      omissions.push_back({family.name, labels, {Reason::kNotPresent, message}, is_optional});
    }
  }
  health_.never_counted = std::make_shared<const std::vector<Omission>>(std::move(omissions));
}

void Collector::assess() {
  const Error* failure = nullptr;
  std::optional<Error> shortfall;
  box_failed_.assign(health_.units_discovered, false);
  for (const Slot& slot : slots_) {
    Feed& feed = *slot.feed;
    const int failures = feed.take_failures();
    health_.errors += failures;
    if (!feed.error()) {
      if (!shortfall) shortfall = feed.shortfall();
      if (slot.box && slot.is_silent()) box_failed_[*slot.box] = true;
      continue;
    }
    const bool is_gone = feed.error()->cause == Cause::kSourceDied || feed.error()->code == ENODEV;
    machine_changed_ |= failures > 0 && is_gone;
    if (!slot.box) {
      if (!shortfall) shortfall = feed.error();
    } else {
      box_failed_[*slot.box] = true;
      if (failure == nullptr) failure = &*feed.error();
    }
  }

  if (!shortfall && plan_.cgroups) shortfall = cgroups_->shortfall();
  const auto unforeseen = std::ranges::find_if(plan_.omissions, &Omission::needs_a_reason);
  if (!shortfall && unforeseen != plan_.omissions.end()) shortfall = unforeseen->error;
  if (!shortfall) shortfall = why_series_are_withheld();
  health_.units_active = std::count(box_failed_.begin(), box_failed_.end(), false);
  const bool has_nothing = shortfall && health_.units_active == 0 && !box_failed_.empty();
  health_.up = !plan_.problem && failure == nullptr && !has_nothing;
  health_.status = plan_.problem.value_or(
      failure != nullptr ? *failure : shortfall.value_or(Error{Reason::kOk}));
}

bool Collector::awaits_a_sample() const {
  return std::ranges::any_of(slots_, [](const Slot& slot) {
    return !slot.feed->error() && !slot.feed->shortfall() && slot.is_silent();
  });
}

void Collector::add_coverage() {
  // What takes no counter always runs, and would only dilute the figure for the rest.
  const std::span sources = std::span{slots_}.subspan(plan_.probes.size());
  const bool any_programmable = std::ranges::any_of(sources, &Slot::programmable);
  Window sum;
  int groups = 0;
  for (const auto& slot : sources) {
    const Window window = slot.feed->take_window();
    if (slot.programmable != any_programmable || window.enabled == Duration::zero()) continue;
    sum.enabled += window.enabled;
    sum.running += window.running;
    ++groups;
  }
  if (groups == 0) return;
  health_.enabled_seconds += to_seconds(sum.enabled) / groups;
  health_.running_seconds += to_seconds(sum.running) / groups;
}

std::optional<Duration> Collector::next_due() const {
  return plan_.cgroups ? std::min(*next_reading(), cgroups_->next_look()) : next_reading();
}

std::optional<Duration> Collector::next_reading() const {
  if (slots_.empty()) return std::nullopt;
  Duration due = plan_.samples ? sample_at_ : *read_at_ + plan_.interval;
  for (const auto& slot : slots_) {
    if (const auto every = slot.feed->read_every())
      due = std::min(due, slot.feed->read_at() + *every);
  }
  return due;
}

std::shared_ptr<const Snapshot> Collector::snapshot() {
  if (snapshot_) return snapshot_;
  Snapshot fresh = plan_.cgroups ? cgroups_->snapshot(*tallies_.front()) : Snapshot{plan_.layout};
  fresh.values.reserve(series_.size());
  for (const auto& series : series_) series.write(fresh.values);
  fresh.read_at = read_at();
  return snapshot_ = std::make_shared<Snapshot>(std::move(fresh));
}

}  // namespace pmu
