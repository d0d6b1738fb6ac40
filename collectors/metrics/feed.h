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

  const Tally& tally() const { return tally_; }
  /// Why the latest interval was not measured.
  const std::optional<Error>& error() const { return error_; }
  std::optional<Error> shortfall() const;
  std::optional<Duration> read_every() const;
  std::vector<CgroupUsage> take_usage() { return std::exchange(usage_, {}); }
  Notice notice() { return source_ ? source_->notice() : Notice{}; }
  /// The failures since this was last called.
  int take_failures() { return std::exchange(failures_, 0); }

 private:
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
  std::optional<Error> error_;
  int failures_ = 0;
  int bad_reads_in_a_row_ = 0;
  BackOff retry_{std::chrono::seconds{1}, std::chrono::seconds{60}};
};

}  // namespace pmu
