#include "collectors/opener/engine/box_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "collectors/model/counter_matching.h"

namespace pmu::direct {
namespace {

constexpr int kFixedWidth = 48;

Error unsupported(const CounterSpec& event, std::string_view why) {
  return {Reason::kNotSupported, fmt::format("{} {}", event.event, why)};
}

Result<std::uint64_t> control_for(const Unit& unit, const LocatedBox& site,
                                  const CounterSpec& event) {
  std::array<std::uint64_t, 4> known{unit.bits.enable};
  for (const auto& [name, field] : unit.format.terms) known.at(field.word) |= field.mask;
  const bool narrow = site.place.space != Space::kMsr && site.layout.control_step == 4;
  if (narrow) known[0] &= kLowHalf;
  const auto& config = event.encoding.config;
  for (std::size_t word = 0; word < config.size(); ++word) {
    if (const std::uint64_t stray = config.at(word) & ~known.at(word); stray != 0) {
      return unsupported(event, fmt::format("sets bits {:#x}, which this unit lacks", stray));
    }
  }
  if (event.encoding.exclude_user || event.encoding.exclude_kernel) {
    return unsupported(event, "cannot tell user from kernel on this unit");
  }
  if (unit.bits.enable == 0 && (config[0] & 0xff) == 0) {
    return unsupported(event, "has event code 0, which turns a counter off");
  }
  return config[0] | unit.bits.enable;
}

Result<void> add_filters(const Unit& unit, const CounterSpec& event, std::uint64_t control,
                         BoxProgram& program) {
  for (int position = 0; position < std::ssize(unit.filters); ++position) {
    const Filter& filter = unit.filters[position];
    const std::uint64_t value = extract_bits(event.encoding.config[1], filter.field.mask);
    if (value == 0 && !reads_filter(filter, control)) continue;
    if (program.filters.emplace(position, value).first->second != value) {
      return unsupported(event, "needs another filter value than the events beside it");
    }
  }
  return {};
}

std::uint32_t allowed_counters(const Unit& unit, const LocatedBox& site, const CounterSpec& event) {
  std::uint32_t allowed = (1U << site.layout.counters) - 1;
  if (event.counters != 0) allowed &= event.counters;
  const auto restricted = unit.restricted.find(event.encoding.config[0] & 0xff);
  return restricted == unit.restricted.end() ? allowed : allowed & restricted->second;
}

}  // namespace

BoxCounters counters_of(const Unit& unit, const LocatedBox& site) {
  const auto writable = [&](std::uint64_t offset, int bytes) {
    return Writable{offset, bytes, fmt::format("{}+{:x}", site.box.address, offset)};
  };
  const Layout& layout = site.layout;
  const bool msr = site.place.space == Space::kMsr;
  BoxCounters box;
  for (int i = 0; i < layout.counters; ++i) {
    Counter counter{.control = writable(layout.control + i * (msr ? 1 : layout.control_step),
                                        layout.control_step),
                    .enable = unit.bits.enable != 0 ? unit.bits.enable : kLowHalf,
                    .count = layout.counter + i * (msr ? 1 : 8),
                    .width = layout.width};
    box.counters.push_back(std::move(counter));
  }
  if (unit.fixed) {
    box.counters.push_back(
        {writable(unit.fixed->control, 4), kFixedEnable, unit.fixed->counter, kFixedWidth});
  }
  for (const Filter& filter : unit.filters) {
    box.filters.push_back({writable(filter.field.at, 4), &filter});
  }
  return box;
}

bool reads_filter(const Filter& filter, std::uint64_t control) {
  return std::ranges::any_of(
      filter.read_by, [&](const auto& match) { return (control & match.second) == match.first; });
}

Result<BoxProgram> compile(const Unit& unit, const LocatedBox& site,
                           const std::vector<CounterSpec>& events) {
  BoxProgram program;
  for (const auto& event : events) {
    Setting setting{.control = kFixedEnable, .fixed = true};
    std::uint32_t allowed = 1U << site.layout.counters;
    if (!unit.fixed || event.encoding.config[0] != kFixedConfig) {
      const auto control = control_for(unit, site, event);
      if (!control) return control.error();
      if (auto added = add_filters(unit, event, *control, program); !added) return added.error();
      setting = {.control = *control};
      if (!unit.own_filters.empty()) setting.own_filters = event.encoding.config[1];
      allowed = allowed_counters(unit, site, event);
    }
    const std::size_t index =
        std::ranges::find(program.settings, setting) - program.settings.begin();
    if (index == program.settings.size()) {
      program.settings.push_back(setting);
      program.allowed.push_back(allowed);
    }
    program.allowed[index] &= allowed;
    program.setting_of.push_back(index);
    if (!assign_counters(program.allowed))
      return unsupported(event, "finds no counter that can count it");
  }
  return program;
}

}  // namespace pmu::direct
