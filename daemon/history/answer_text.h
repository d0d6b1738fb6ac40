#pragma once

#include <string>
#include <string_view>

#include "daemon/history/answer.h"

namespace pmu {

/// Writes an answer in its query's format, a piece at a time.
class AnswerText {
 public:
  explicit AnswerText(Answer answer)
      : answer_(std::move(answer)), series_(answer_.series.begin()) {}
  AnswerText(const AnswerText&) = delete;
  AnswerText& operator=(const AnswerText&) = delete;

  std::string_view content_type() const;
  /// About 64 KiB more. It is empty once all has been given.
  std::string next_piece();

 private:
  std::string opening() const;
  std::string closing() const;
  void begin_series(std::string& text);
  void add_point(const Point& point, std::string& text);

  const Answer answer_;
  std::map<SeriesName, Points>::const_iterator series_;
  std::size_t point_ = 0;
  std::string name_;  // The series' name and labels, as each of its lines has them.
  Milliseconds latest_{};
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace pmu
