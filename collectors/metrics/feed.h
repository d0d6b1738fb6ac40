#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "collectors/base/back_off.h"
#include "collectors/metrics/tally.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Keeps one source open, and its tally up to date: it reopens what has died, and retries what has
/// failed ever more rarely.
class Feed {
 public:
  using Open = std::function<Result<std::unique_ptr<Source>>()>;

  explicit Feed(const SourceSpec& spec);

  /// It is needed before any other call, and again whenever what it refers to has moved.
  void set_open(Open open) { open_ = std::move(open); }

  /// Opens the source if it is closed and the time to try has come.
  void open_if_due(Duration now);
  void read(Duration now);
  /// Closes the source. It opens at the next open_if_due().
  void release(const Error& why);

  /// While the history takes each second's one reading of energy, scrapes can take none. They get
  /// the latest one carried on to their own moment, so that their rates do not jitter by a second.
  void set_paced(bool is_paced);
  bool is_paced() const { return pace_ != nullptr; }
  /// The one reading of a paced feed. It does nothing if the last was too recent.
  void read_in_turn(Duration now);
  /// Brings tally_for_scrapes() up to now.
  void read_for_a_scrape(Duration now);

  const Tally& tally() const { return tally_; }
  const Tally& tally_for_scrapes() const { return pace_ ? pace_->projected : tally_; }
  /// When it was last read, or tried.
  Duration read_at() const { return read_at_; }
  /// The intervals since this was last called, together.
  Window take_window() { return std::exchange(window_, {}); }
  /// Why the latest interval was not measured.
  const std::optional<Error>& error() const { return error_; }
  std::optional<Error> shortfall() const;
  std::optional<Duration> read_every() const;
  std::vector<CgroupUsage> take_usage() { return std::exchange(usage_, {}); }
  Notice notice() { return source_ ? source_->notice() : Notice{}; }
  /// The failures since this was last called.
  int take_failures() { return std::exchange(failures_, 0); }

 private:
  struct Pace {
    Tally earliest;
    Tally earlier;
    Tally projected;
    Duration next_turn{};
  };

  void fail(Error error);
  bool is_half_full() const;
  void reopen(Duration now);

  Open open_;
  std::optional<Duration> wraps_in_;
  int sticks_at_bits_;
  std::unique_ptr<Source> source_;
  Reading reading_;
  std::vector<CgroupUsage> usage_;  // Of the latest read.
  Tally tally_;
  std::unique_ptr<Pace> pace_;  // Few feeds have one, and a plan can have 30,000 feeds.
  Window window_;
  Duration read_at_{};
  bool is_unread_ = true;  // Since it was opened.
  std::optional<Error> error_;
  int failures_ = 0;
  int bad_reads_in_a_row_ = 0;
  BackOff retry_{std::chrono::seconds{1}, std::chrono::seconds{60}};
};

}  // namespace pmu
