#pragma once

#include <gmock/gmock.h>

#include <cmath>

#include "daemon/history/answer_text.h"
#include "daemon/history/history.h"

namespace pmu::test {

using namespace std::chrono_literals;

inline constexpr Milliseconds kStart = 1'800'000'000s;

/// A history that is fed one total, `bytes_total`, on clocks that move only when told to.
class FedHistory {
 public:
  explicit FedHistory(const HistoryConfig& config = {}, Milliseconds start = kStart)
      : offset_(start - now_) {
    history.configure(config);
  }

  /// NaN is a sample that was not measured.
  void grow(double per_second, int seconds = 1) {
    static const auto layout = std::make_shared<const Layout>(
        Layout{{.name = "bytes_total", .series = {{{"socket", "0"}}}}});
    for (int i = 0; i < seconds; ++i) {
      total_ += std::isnan(per_second) ? 0 : per_second;
      history.add("memory", 1s,
                  {layout, {std::isnan(per_second) ? per_second : total_}, now_ += 1s});
    }
  }
  void stall(Duration time) { now_ += time; }
  void step_clock(Duration step) { offset_ += step; }

  /// Returns once the disk has had its turn, as a query waits for that.
  void save() const {
    history.archive()->save();
    history.archive()->for_each_block({}, {}, [](const Block& /*block*/) {});
  }
  std::string_view reason() const { return history.disk_status()->reason(); }

  std::vector<Point> points(std::optional<Milliseconds> step = {}) const {
    const auto answer = history.answer({.from = {}, .to = 2 * kStart, .step = step});
    return answer->series.empty() ? std::vector<Point>{} : answer->series.begin()->second.points;
  }

 private:
  Duration now_ = 1h;
  Duration offset_;
  double total_ = 0;

 public:
  History history{[this] { return offset_; }};  // After the clock, which it reads at once.
};

inline std::string text_of(Answer answer) {
  AnswerText text{std::move(answer)};
  std::string whole;
  for (std::string piece = text.next_piece(); !piece.empty(); piece = text.next_piece())
    whole += piece;
  return whole;
}

}  // namespace pmu::test
