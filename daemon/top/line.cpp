#include "daemon/top/line.h"

#include <fmt/format.h>

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {

int width_of(std::string_view text) {
  // fmt pads by display width, so the padding tells it. No character is wider than it has bytes.
  const std::size_t field = text.size() + 1;
  const std::size_t padding = fmt::formatted_size("{:{}}", text, field) - text.size();
  return static_cast<int>(field - padding);
}

Line clipped(Line line, int width) {
  for (Span& span : line) {
    for (int letters = std::max(width, 0); width_of(span.text) > std::max(width, 0); --letters)
      span.text = fmt::format("{:.{}}", span.text, letters);
    width -= width_of(span.text);
  }
  return line;
}

Lines wrapped(std::string_view text, int width, Tone tone) {
  Lines lines{{{"", tone}}};
  for (const std::string_view word : split(text, ' ')) {
    const std::string& last = lines.back()[0].text;
    if (!trim(last).empty() && width_of(last) + 1 + width_of(word) > width)
      lines.push_back({{" ", tone}});
    std::string& line = lines.back()[0].text;
    line += fmt::format("{}{}", line.empty() ? "" : " ", word);
  }
  return lines;
}

std::string plain_text(const Lines& lines) {
  std::string text;
  for (const Line& line : lines) {
    for (const Span& span : line) text += span.text;
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace pmu
