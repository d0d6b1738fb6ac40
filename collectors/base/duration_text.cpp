#include "collectors/base/duration_text.h"

#include <array>

#include "collectors/base/text.h"

namespace pmu {

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr double kDay = 86400;
  constexpr double kLongestSeconds = 100 * 365 * kDay;
  constexpr std::array<std::pair<std::string_view, double>, 7> kUnits = {{{"y", 365 * kDay},
                                                                          {"w", 7 * kDay},
                                                                          {"d", kDay},
                                                                          {"h", 3600},
                                                                          {"m", 60},
                                                                          {"s", 1},
                                                                          {"ms", 1e-3}}};
  const std::string lower = to_lower(text);
  std::string_view rest = trim(lower);
  if (rest.empty()) return std::nullopt;

  double seconds = 0;
  for (const auto& [unit, length] : kUnits) {
    const std::size_t digits = rest.find_first_of("ywdhms");
    if (digits == std::string_view::npos) break;
    const std::string_view after = rest.substr(digits);
    if (after.substr(0, after.starts_with("ms") ? 2 : 1) != unit) continue;
    const auto amount = parse_double(rest.substr(0, digits));
    if (!amount || *amount < 0) return std::nullopt;
    seconds += *amount * length;
    rest = after.substr(unit.size());
  }
  if (!rest.empty() || seconds > kLongestSeconds) return std::nullopt;
  return from_seconds(seconds);
}

}  // namespace pmu
