#include "collectors/formats/mapfile.h"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

// The C library takes exponential time over some patterns. Real ones are far simpler than this.
constexpr std::size_t kPatternSizeLimit = 128;
constexpr std::ptrdiff_t kPatternRepeatLimit = 4;

constexpr std::size_t kPathColumn = 2;
constexpr std::size_t kCoreRoleColumn = 6;

bool is_simple(std::string_view pattern) {
  const auto repeats = [](char letter) { return letter == '*' || letter == '+' || letter == '?'; };
  return pattern.size() <= kPatternSizeLimit &&
         pattern.find_first_of("{\\^$") == std::string_view::npos &&
         std::ranges::count_if(pattern, repeats) <= kPatternRepeatLimit;
}

bool matches_whole(const regex_t& expression, const std::string& key) {
  regmatch_t match{};
  return ::regexec(&expression, key.c_str(), 1, &match, 0) == 0 && match.rm_so == 0 &&
         static_cast<std::size_t>(match.rm_eo) == key.size();
}

/// Spreadsheets put quotes around fields. None of these holds a comma.
std::string_view unquoted(std::string_view field) {
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? trim(field.substr(1, field.size() - 2)) : field;
}

std::uint64_t main_id_of(const Processor& processor) {
  constexpr std::uint64_t kArchitectureIsInOtherRegisters = 0xf;
  return parse_unsigned(processor.vendor).value_or(0) << 24 | processor.variant << 20 |
         kArchitectureIsInOtherRegisters << 16 | processor.model << 4 | processor.stepping;
}

/// As in perf, an Arm core's id stands for that revision of the part and for all later ones.
bool matches_main_id(std::uint64_t listed, const Processor& processor) {
  constexpr std::uint64_t kRevision = 0xf0000f;
  const std::uint64_t own = main_id_of(processor);
  return (listed & ~kRevision) == (own & ~kRevision) && (own & kRevision) >= (listed & kRevision);
}

}  // namespace

std::string mapfile_key(const Processor& processor) {
  if (processor.is_arm()) return fmt::format("{:#018x}", main_id_of(processor));
  return fmt::format("{}-{}-{:X}-{:X}", processor.vendor, processor.family, processor.model,
                     processor.stepping);
}

Result<bool> matches_processor(std::string_view pattern, const Processor& processor) {
  if (const auto id = parse_unsigned(pattern); id && processor.is_arm())
    return matches_main_id(*id, processor);
  regex_t expression{};
  if (!is_simple(pattern) ||
      ::regcomp(&expression, std::string{pattern}.c_str(), REG_EXTENDED | REG_ICASE) != 0) {
    return invalid(
        fmt::format("'{:.40}' is not a simple pattern for a processor's name", printable(pattern)));
  }
  const std::string key = mapfile_key(processor);
  const bool matches =
      matches_whole(expression, key) || matches_whole(expression, key.substr(0, key.rfind('-')));
  ::regfree(&expression);
  return matches;
}

bool has_compatible_pmu(std::string_view pattern, const Processor& processor) {
  regex_t expression{};
  if (!is_simple(pattern) ||
      ::regcomp(&expression, std::string{pattern}.c_str(), REG_EXTENDED | REG_ICASE) != 0) {
    return false;
  }
  const bool found = std::ranges::any_of(
      processor.pmus, [&](const auto& pmu) { return matches_whole(expression, pmu.second); });
  ::regfree(&expression);
  return found;
}

Result<std::vector<MapfileRow>> read_mapfile(std::string_view text, const std::string& file_name,
                                             const Processor& processor) {
  std::vector<MapfileRow> rows;
  int line_number = 0;
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (const auto line : split(text, line_end)) {
    ++line_number;
    if (line.find_first_not_of(", ") == std::string_view::npos || line.starts_with('#')) continue;
    const auto where = [&] { return fmt::format("{}:{}", file_name, line_number); };
    auto fields = split(line, ',');
    std::ranges::transform(fields, fields.begin(), unquoted);
    if (fields.size() <= kPathColumn || fields[kPathColumn].empty()) {
      return invalid(where() + ": expected a pattern, a version and a path, with commas between");
    }
    const auto matches = matches_processor(fields[0], processor);
    if (!matches) return in_context(where(), matches.error());
    if (!*matches) continue;

    MapfileRow row{std::string{fields[kPathColumn]}};
    if (fields.size() > kCoreRoleColumn && !fields[kCoreRoleColumn].empty()) {
      row.core_pmu = "cpu_" + to_lower(fields[kCoreRoleColumn]);
      if (row.core_pmu == "cpu_lowpower_atom") row.core_pmu = "cpu_lowpower";  // As Linux has it.
    }
    const bool is_folder = !to_lower(row.path).ends_with(".json");
    if (std::ranges::find(rows, row) == rows.end()) rows.push_back(std::move(row));
    if (is_folder) break;
  }
  return rows;
}

}  // namespace pmu
