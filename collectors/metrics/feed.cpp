#include "collectors/metrics/feed.h"

#include <algorithm>

namespace pmu {
namespace {

constexpr int kBadReadsBeforeReopening = 3;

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
  bad_reads_in_a_row_ = 0;
}

void Feed::read(Duration now) {
  if (!source_) return;
  const auto read = source_->read(reading_);
  usage_ = source_->take_usage();
  if (read) {
    bad_reads_in_a_row_ = 0;
    retry_.reset();
    error_.reset();
    if (const auto added = tally_.add(reading_); !added) fail(added.error());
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
