#include "collectors/metrics/feed.h"

#include <algorithm>

namespace pmu {
namespace {

constexpr int kBadReadsBeforeReopening = 3;

// Turns are a second apart, but one that was late is followed by one that is on time.
constexpr Duration kSoonestTurn = std::chrono::milliseconds{500};
// Over less than this, energy counters are too coarse to give a rate.
constexpr Duration kSoonestFirstTurn = std::chrono::milliseconds{200};
constexpr Duration kLongestProjection = std::chrono::milliseconds{1500};

}  // namespace

Feed::Feed(const SourceSpec& spec)
    : wraps_in_(spec.wraps_in), sticks_at_bits_(spec.sticks_at_bits), tally_(spec) {}

void Feed::fail(Error error) {
  // Being outranked by another tool is a state, which coverage shows.
  if (error.reason != Reason::kBusy) ++failures_;
  error_ = std::move(error);
}

void Feed::open_if_due(Duration now) {
  if (source_ || !retry_.is_due(now)) return;
  auto opened = open_();
  if (!opened) {
    fail(opened.error());
    retry_.fail(now);
    return;
  }
  source_ = *std::move(opened);
  tally_.restart();
  is_unread_ = true;
  bad_reads_in_a_row_ = 0;
}

void Feed::set_paced(bool is_paced) {
  if (!is_paced) pace_.reset();
  if (is_paced && !pace_) pace_ = std::make_unique<Pace>(Pace{tally_, tally_, tally_});
}

void Feed::read_in_turn(Duration now) {
  if (now < pace_->next_turn) return;
  pace_->earliest = pace_->earlier;
  pace_->earlier = tally_;
  pace_->next_turn = now + kSoonestTurn;
  read(now);
}

void Feed::read_for_a_scrape(Duration now) {
  if (!pace_) return read(now);
  if (is_unread_) {
    read(now);
    pace_->earliest = pace_->earlier = tally_;
    pace_->next_turn = now + kSoonestFirstTurn;
  }
  pace_->projected.project(pace_->earliest, pace_->earlier, tally_,
                           to_seconds(std::min(now - read_at_, kLongestProjection)));
}

void Feed::read(Duration now) {
  read_at_ = now;
  if (!source_) return;
  is_unread_ = false;
  const auto read = source_->read(reading_);
  usage_ = source_->take_usage();
  if (read) {
    bad_reads_in_a_row_ = 0;
    retry_.reset();
    error_.reset();
    if (const auto added = tally_.add(reading_); !added) fail(added.error());
    window_.enabled += tally_.window().enabled;
    window_.running += std::min(tally_.window().running, tally_.window().enabled);
    if (is_half_full()) reopen(now);
    return;
  }

  tally_.miss();
  fail(read.error());
  // Opening it anew would not make another tool give way.
  if (read.error().reason != Reason::kBusy) ++bad_reads_in_a_row_;
  if (read.error().cause == Cause::kSourceDied || bad_reads_in_a_row_ >= kBadReadsBeforeReopening) {
    source_.reset();
    retry_.fail(now);
    open_if_due(now);
  }
}

bool Feed::is_half_full() const {
  return sticks_at_bits_ > 0 && std::ranges::any_of(reading_.values, [&](const Value& value) {
           return value.count >> (sticks_at_bits_ - 1) != 0;
         });
}

/// The kernel starts a new event's counter at zero, and the latest interval stays measured.
void Feed::reopen(Duration now) {
  source_.reset();
  auto opened = open_();
  if (!opened) {
    tally_.miss();
    fail(opened.error());
    return retry_.fail(now);
  }
  source_ = *std::move(opened);
  tally_.rebase();
}

void Feed::release(const Error& why) {
  source_.reset();
  tally_.miss();
  error_ = why;
  retry_.reset();
}

std::optional<Error> Feed::shortfall() const {
  return source_ ? source_->shortfall() : std::nullopt;
}

std::optional<Duration> Feed::read_every() const {
  if (!source_) return std::nullopt;
  if (const auto own = source_->read_every()) return own;
  if (wraps_in_) return *wraps_in_ / 3;
  return std::nullopt;
}

}  // namespace pmu
