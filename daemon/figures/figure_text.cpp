#include "daemon/figures/figure_text.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace pmu {

std::string format_figure(double value, std::string_view unit) {
  if (unit.empty()) return fmt::format("{:.2f}", value);
  if (unit == "count") return fmt::format("{:.0f}", value);
  if (unit == "share") return fmt::format("{:.0f}%", 100 * value);
  if (unit == "W") return fmt::format("{:.1f} W", value);
  if (unit == "°C") return fmt::format("{:.0f} °C", value);
  if (unit == "Hz") return fmt::format("{:.2f} GHz", value * 1e-9);
  if (unit == "s") return fmt::format("{:.0f} ns", value * 1e9);

  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t power = 0;
  for (; std::abs(value) >= 999.95 && power + 1 < kPrefixes.size(); ++power) value /= 1000;
  const int decimals = value != 0 && std::abs(value) < 10 ? 2 : 1;
  return fmt::format("{:.{}f} {}{}", value, decimals, kPrefixes.at(power), unit);
}

}  // namespace pmu
