#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pmu {

enum class Tone { kPlain, kHeading, kChosen, kFaint, kGood, kWarning, kBad };

struct Span {
  std::string text;
  Tone tone = Tone::kPlain;
};

using Line = std::vector<Span>;
using Lines = std::vector<Line>;

/// The columns that the text takes on a terminal.
int width_of(std::string_view text);

/// The line, cut to that many columns.
Line clipped(Line line, int width);

/// A paragraph, broken between words. Lines after the first are indented.
Lines wrapped(std::string_view text, int width, Tone tone = Tone::kPlain);

/// Without tones, and without blanks at the ends of lines.
std::string plain_text(const Lines& lines);

}  // namespace pmu
