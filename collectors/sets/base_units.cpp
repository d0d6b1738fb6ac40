#include "collectors/sets/base_units.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "collectors/base/text.h"

namespace pmu {
namespace {

struct Quantity {
  std::string_view spellings;  // In lower case, with commas between.
  std::string_view level;
  std::string_view total;
  double factor = 1;
  bool small = false;  // "m" before it is milli, and not mega written carelessly.
};

constexpr std::array<Quantity, 12> kQuantities = {{
    {"b,byte,bytes", "bytes", "bytes"},
    {"bit,bits", "bytes", "bytes", 0.125},
    {"s,sec,secs,second,seconds", "seconds", "seconds", 1, true},
    {"j,joule,joules", "joules", "joules", 1, true},
    {"w,watt,watts", "watts", "joules", 1, true},
    {"v,volt,volts", "volts", "volts", 1, true},
    {"hz", "hertz", "cycles"},
    {"cyc,cycle,cycles", "cycles", "cycles"},
    {"flop", "flops", "flops"},
    {"uop,uops", "uops", "uops"},
    {"%,percent", "ratio", "", 0.01},
    {"c,celsius,°c", "celsius", "celsius"},
}};

struct Prefix {
  std::string_view spelling;
  double factor;
};

constexpr double kKibi = 1024;
constexpr std::array<Prefix, 15> kPrefixes = {{{"", 1},
                                               {"k", 1e3},
                                               {"m", 1e6},
                                               {"g", 1e9},
                                               {"t", 1e12},
                                               {"ki", kKibi},
                                               {"mi", kKibi* kKibi},
                                               {"gi", kKibi* kKibi* kKibi},
                                               {"ti", kKibi* kKibi* kKibi* kKibi},
                                               {"u", 1e-6},
                                               {"\u00b5", 1e-6},
                                               {"\u03bc", 1e-6},
                                               {"\xb5", 1e-6},
                                               {"n", 1e-9},
                                               {"p", 1e-12}}};

std::optional<BaseUnit> known_unit(std::string_view text) {
  // "Gb" is gigabits, where "GB" and a careless "gb" are gigabytes.
  if (text.size() >= 2 && text.ends_with('b') &&
      std::string_view{"KMGT"}.find(text[0]) != std::string_view::npos) {
    return known_unit(std::string{text} + "it");
  }
  const std::string lower = to_lower(text);
  if (lower.starts_with("percent of ")) return known_unit("percent");  // Arm's files write so.
  for (const auto& [prefix, size] : kPrefixes) {
    if (!lower.starts_with(prefix)) continue;
    for (const auto& quantity : kQuantities) {
      if (std::ranges::count(split(quantity.spellings, ','), lower.substr(prefix.size())) == 0) {
        continue;
      }
      // "pc" and "mc" are no temperatures.
      if (!prefix.empty() && (quantity.level == "celsius" || quantity.level == "ratio")) continue;
      const bool milli = quantity.small && prefix == "m" && (text[0] == 'm' || lower == "ms");
      return BaseUnit{(milli ? 1e-3 : size) * quantity.factor, std::string{quantity.level},
                      std::string{quantity.total}};
    }
  }
  return std::nullopt;
}

/// What is before "/s" or "per second", if the unit ends so.
std::optional<std::string_view> per_second(std::string_view unit) {
  const std::string lower = to_lower(unit);
  for (const std::string_view ending :
       {"/s", "/sec", "/second", "per_sec", "per_second", "per sec", "per second"}) {
    if (lower.ends_with(ending)) return trim(unit.substr(0, unit.size() - ending.size()));
  }
  return std::nullopt;
}

bool is_whole(double value) {
  return value > 0.5 && std::abs(value - std::round(value)) < 1e-6 * value;
}

/// The bytes that one count is worth. Event files label 2^20 bytes "MB", and 10^6 bytes "Bytes".
double bytes_of(double scale, double unit_size) {
  constexpr double kMebi = kKibi * kKibi;
  double bytes = scale * unit_size;
  if (unit_size == 1e6 && !is_whole(bytes) && is_whole(scale * kMebi)) bytes = scale * kMebi;
  if (unit_size == 1 && scale < 1e-3) bytes = scale * (is_whole(scale * kMebi) ? kMebi : 1e6);
  return is_whole(bytes) ? std::round(bytes) : bytes;
}

}  // namespace

std::string name_part(std::string_view text) {
  std::string name;
  for (const char letter : to_lower(text)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      name += letter;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

BaseUnit base_unit(std::string_view unit, double scale) {
  const auto quantity = per_second(trim(unit));
  const std::string_view text = quantity.value_or(trim(unit));
  std::string words;
  for (const char letter : text) words += letter == '/' ? " per " : std::string(1, letter);
  BaseUnit base = known_unit(text).value_or(BaseUnit{1, name_part(words), name_part(words)});
  base.factor = base.total == "bytes" ? bytes_of(scale, base.factor) : scale * base.factor;
  if (quantity) base.level = name_part(base.level + "_per_second");
  return base;
}

}  // namespace pmu
