#include "collectors/opener/engine/box_schedule.h"

#include <algorithm>
#include <cerrno>
#include <utility>

namespace pmu::direct {
namespace {

constexpr Duration kShortestTurn = std::chrono::milliseconds{50};
constexpr Duration kLongestTurn = std::chrono::seconds{1};

// Time lost to another tool is estimated as if we had been multiplexed with it, or rate() would
// dip. That takes a fair sample afterwards. A longer gap is wider than a usual rate() and stays
// unknown.
constexpr int kMostStretch = 20;
constexpr Duration kLongestOutage = std::chrono::minutes{5};

}  // namespace

class BoxSchedule::Handle : public Group {
 public:
  Handle(std::shared_ptr<BoxSchedule> schedule, Members::iterator member)
      : schedule_(std::move(schedule)), member_(member) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() override { schedule_->close(member_); }

  Result<Reading> read() override { return schedule_->read(*member_); }
  Duration due() const override { return schedule_->due(); }
  void tend() override { schedule_->tend(); }

 private:
  std::shared_ptr<BoxSchedule> schedule_;
  Members::iterator member_;
};

BoxSchedule::BoxSchedule(const Unit& unit, const LocatedBox& site, RegisterSpaces& spaces,
                         Journal& journal, FreezeWatch& watch, Host& host)
    : hardware_(unit, site, spaces, journal),
      watch_(watch),
      host_(host),
      max_rate_(unit.max_rate),
      turn_began_(host.now()) {}

Result<std::unique_ptr<Group>> BoxSchedule::open(BoxProgram program) {
  WideCounts counts{hardware_.widths(program), max_rate_};
  members_.push_back(
      {.program = std::move(program), .counts = std::move(counts), .read_at = host_.now()});
  const auto member = std::prev(members_.end());
  std::unique_ptr<Group> group = std::make_unique<Handle>(shared_from_this(), member);
  start(*member);
  if (member->trouble) return Error{*member->trouble};
  return group;
}

// The others start at the next turn, so that closing a whole box programs nothing in between.
void BoxSchedule::close(Members::iterator member) {
  stop(*member);
  members_.erase(member);
}

void BoxSchedule::start(Member& member) {
  auto run = hardware_.start(member.program);
  member.waiting = run && !*run;
  if (!run) member.trouble = run.error();
  if (run) member.run = std::move(*run);
  if (!member.run) return member.counts.pause(host_.now());

  const auto baseline = hardware_.read(*member.run);
  member.sampled_at = host_.now();
  if (baseline) {
    (void)member.counts.sample(member.run->counts, member.sampled_at);
  } else {
    member.trouble = baseline.error();
    stop(member);
  }
}

void BoxSchedule::stop(Member& member) {
  if (member.run) hardware_.stop(*std::exchange(member.run, std::nullopt));
  member.counts.pause(host_.now());
}

Result<void> BoxSchedule::read_intact(Member& member) {
  if (auto counting = watch_.check(member.sampled_at); !counting) return counting;
  if (auto renewed = hardware_.read(*member.run); !renewed) return renewed;
  member.sampled_at = host_.now();
  return hardware_.verify(*member.run);
}

void BoxSchedule::sample(Member& member) {
  if (!member.run) return;
  const auto intact = read_intact(member);
  if (intact) {
    const auto added = member.counts.sample(member.run->counts, member.sampled_at);
    if (!added) member.trouble = added.error();
    return;
  }
  // A freeze spoils the interval of every group, and the first to start again lifts it.
  const bool whole_box = !member.run->lost();
  for (Member& hit : members_) {
    if (!hit.run || !(whole_box || hit.run->lost())) continue;
    hit.trouble = intact.error();
    stop(hit);
  }
}

Result<void> BoxSchedule::tell_outage(Member& member) {
  const bool troubled = member.trouble.has_value();
  if (troubled) member.outage = std::exchange(member.trouble, std::nullopt);
  const Reading& counted = member.counts.reading();
  if (member.outage) {
    const Duration ran = counted.running - member.told.running;
    const Duration missed = counted.enabled - member.told.enabled - ran;
    if (missed > kLongestOutage) member.outage->cause = Cause::kSourceDied;
    if (troubled || missed > std::min(ran * kMostStretch, kLongestOutage)) return *member.outage;
    member.outage.reset();
  }
  member.told = {counted.enabled, counted.running};
  return {};
}

Result<Reading> BoxSchedule::read(Member& member) {
  const Duration now = host_.now();
  member.read_gap = now - std::exchange(member.read_at, now);
  sample(member);
  if (!member.run) start(member);
  if (auto counting = tell_outage(member); !counting) return counting.error();

  const Reading& counted = member.counts.reading();
  Reading reading{counted.enabled, counted.running};
  for (const std::size_t setting : member.program.setting_of) {
    reading.values.push_back(counted.values[setting]);
  }
  return reading;
}

// Turns cost register accesses, so they are only as short as gives each group two between reads.
std::optional<Duration> BoxSchedule::turn_ends() const {
  if (std::ranges::none_of(members_, &Member::waiting)) return std::nullopt;
  const Duration gap = std::ranges::min_element(members_, {}, &Member::read_gap)->read_gap;
  const Duration turn = gap / (2 * std::ssize(members_));
  return turn_began_ + std::clamp(turn, kShortestTurn, kLongestTurn);
}

void BoxSchedule::rotate() {
  // Stable: who has waited longest goes first, and who has just run goes last.
  members_.sort([](const Member& a, const Member& b) { return a.waiting && !b.waiting; });
  for (Member& member : members_) sample(member);
  for (Member& member : members_) stop(member);
  for (Member& member : members_) start(member);
  turn_began_ = host_.now();
}

Duration BoxSchedule::due() const {
  Duration due = turn_ends().value_or(Duration::max());
  for (const Member& member : members_) {
    if (member.run) due = std::min(due, member.sampled_at + member.counts.sample_every());
  }
  return due;
}

void BoxSchedule::tend() {
  const Duration now = host_.now();
  if (now >= turn_ends().value_or(Duration::max())) return rotate();
  for (Member& member : members_) {
    if (now >= member.sampled_at + member.counts.sample_every()) sample(member);
  }
}

}  // namespace pmu::direct
