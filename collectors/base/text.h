#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmu {

std::string_view trim(std::string_view text);

/// The trimmed pieces between separators. Empty pieces are kept, so positions are line numbers.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Whether the name matches a shell pattern.
bool fits_pattern(const std::string& pattern, const std::string& name);

/// ASCII only, whatever the locale.
std::string to_lower(std::string_view text);

/// Decimal, or hexadecimal after "0x". Blanks may surround it; anything else is refused.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);
std::optional<int> parse_int(std::string_view text);

/// A finite number with a decimal point, whatever the locale.
std::optional<double> parse_double(std::string_view text);

/// The same text, with U+FFFD for each invalid sequence.
std::string valid_utf8(std::string_view text);

/// Valid UTF-8 with a space for each control character: safe on a terminal or in a log line.
std::string printable(std::string_view text);

/// Printable text as a JSON string, with its quotes.
std::string json_string(std::string_view text);

/// Printable text as one field of a CSV file, which a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text, std::string_view delimiter = ",");

/// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view name,
                                   const std::vector<std::string>& candidates);

/// "; did you mean 'x'?", or nothing if no candidate is close.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace pmu
