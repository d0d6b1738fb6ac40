#include "collectors/base/text.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace pmu {
namespace {

template <typename Number, typename... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number value{};
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value, base...);
  if (problem != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const auto first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const auto end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string joined;
  for (const auto& piece : pieces) {
    if (&piece != pieces.data()) joined += separator;
    joined += piece;
  }
  return joined;
}

bool fits_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string to_lower(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  text = trim(text);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  return parse_whole<std::uint64_t>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
}

std::optional<int> parse_int(std::string_view text) { return parse_whole<int>(trim(text), 10); }

std::optional<double> parse_double(std::string_view text) {
  const auto value = parse_whole<double>(trim(text));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string valid_utf8(std::string_view text) { return utf8::replace_invalid(text); }

std::string printable(std::string_view text) {
  std::u32string letters = utf8::utf8to32(std::string_view{valid_utf8(text)});
  std::ranges::replace_if(
      letters, [](char32_t letter) { return letter < 0x20 || (letter >= 0x7f && letter < 0xa0); },
      U' ');
  return utf8::utf32to8(std::u32string_view{letters});
}

std::string json_string(std::string_view text) {
  return (std::ostringstream{} << std::quoted(printable(text))).str();
}

std::string csv_field(std::string_view text, std::string_view delimiter) {
  std::string field = printable(text);
  if (trim(field).find_first_of("=+-@") == 0) field.insert(0, "'");
  const bool is_plain = field.find_first_of(",;\"") == std::string::npos &&
                        field.find(delimiter) == std::string::npos;
  return is_plain ? field : (std::ostringstream{} << std::quoted(field, '"', '"')).str();
}

std::optional<std::string> nearest(std::string_view name,
                                   const std::vector<std::string>& candidates) {
  constexpr std::size_t kLongestName = 200;
  if (name.size() > kLongestName) return std::nullopt;
  const std::string wanted = to_lower(name);
  std::optional<std::string> best;
  std::size_t least = std::max<std::size_t>(2, wanted.size() / 3) + 1;
  for (const auto& candidate : candidates) {
    // Catalogs have thousands of names, and most are ruled out by their length alone.
    if (candidate.size() + least <= wanted.size() || wanted.size() + least <= candidate.size()) {
      continue;
    }
    const std::size_t distance = edit_distance(wanted, to_lower(candidate));
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const auto best = nearest(name, candidates);
  return best ? fmt::format("; did you mean '{}'?", *best) : "";
}

}  // namespace pmu
