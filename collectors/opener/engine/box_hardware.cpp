#include "collectors/opener/engine/box_hardware.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/model/counter_matching.h"

namespace pmu::direct {
namespace {

Error busy(std::string message) {
  return {Reason::kBusy, std::move(message), "counting resumes when the other tool has finished"};
}

}  // namespace

bool BoxHardware::Run::lost() const {
  return std::ranges::any_of(counters, [](const auto& counter) { return counter->lost; }) ||
         std::ranges::any_of(filters, [](const auto& filter) { return filter.second->lost; });
}

BoxHardware::BoxHardware(const Unit& unit, const LocatedBox& site, RegisterSpaces& spaces,
                         Journal& journal)
    : unit_(unit),
      box_control_(site.layout.box_control),
      box_(counters_of(unit, site)),
      registers_(spaces, site.place),
      journal_(journal),
      counters_(box_.counters.size()),
      filters_(box_.filters.size()) {}

std::vector<int> BoxHardware::widths(const BoxProgram& program) const {
  std::vector<int> widths;
  for (const auto& setting : program.settings) {
    widths.push_back((setting.fixed ? box_.counters.back() : box_.counters.front()).width);
  }
  return widths;
}

void BoxHardware::undo_leftovers() {
  const auto undo = [&](const Writable& target) {
    if (journal_.knows(target.key)) (void)Claim::acquire(registers_, journal_, target);
  };
  for (const auto& counter : box_.counters) undo(counter.control);
  for (const auto& filter : box_.filters) {
    if (journal_.knows(filter.target.key) && !others_count(filter.rule).value_or(true)) {
      undo(filter.target);
    }
  }
}

Result<bool> BoxHardware::others_count(const Filter* filter) {
  for (std::size_t i = 0; i < box_.counters.size(); ++i) {
    const Counter& counter = box_.counters[i];
    const auto control = registers_.read(counter.control.offset, counter.control.bytes);
    if (!control) return control.error();
    if ((*control & counter.enable) == 0) continue;
    const auto ours = counters_[i].lock();
    if (ours && !ours->lost && ours->control->held() == *control) continue;
    if (!filter || filter->read_by.empty() || reads_filter(*filter, *control)) return true;
  }
  return false;
}

// Older kernels, and tools that died, leave an idle box frozen. It would count zeros.
Result<void> BoxHardware::thaw() {
  if (!box_control_) return {};
  const auto control = registers_.read(*box_control_, 4);
  if (!control) return control.error();
  if ((*control & unit_.bits.freeze) == 0) return {};
  const auto in_use = others_count();
  if (!in_use) return in_use.error();
  if (*in_use) return busy("another tool has frozen the unit");
  return unfreeze(*control);
}

Result<void> BoxHardware::unfreeze(std::uint64_t box_control) {
  return registers_.write(*box_control_, 4, box_control & ~(unit_.bits.freeze | unit_.bits.resets));
}

// Not every freeze shows in the box control, so only this tells one from events that do not occur.
Result<bool> BoxHardware::moves_once_unfrozen(Run& run, std::uint64_t box_control) {
  const auto in_use = others_count();
  if (!in_use) return in_use.error();
  if (*in_use) return false;
  if (auto written = unfreeze(box_control); !written) return written.error();
  if (auto renewed = read(run); !renewed) return renewed.error();
  run.known_idle = !run.moved;
  return run.moved;
}

// Only the counters that a placement wants are looked at. Each one in use rules out that placement.
Result<std::optional<std::vector<int>>> BoxHardware::reserve(const BoxProgram& program,
                                                             Reserved& reserved) {
  std::vector<std::uint32_t> if_alone = program.allowed;
  std::vector<std::uint32_t> beside_ours = program.allowed;
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    const auto ours = counters_[i].lock();
    for (std::size_t event = 0; ours && event < beside_ours.size(); ++event) {
      const bool same =
          ours->setting == program.settings[event] && (beside_ours[event] >> i & 1) != 0;
      beside_ours[event] &= same ? 1U << i : ~(1U << i);
    }
  }
  while (auto places = assign_counters(beside_ours)) {
    const auto next = std::ranges::find_if(*places, [&](int index) {
      return counters_[index].expired() && !reserved.contains(index);
    });
    if (next == places->end()) return places;
    const Counter& counter = box_.counters[*next];
    auto claim = Claim::acquire(registers_, journal_, counter.control);
    if (!claim && claim.error().reason != Reason::kBusy) return claim.error();
    if (claim && ((*claim)->found() & counter.enable) == 0) {
      reserved[*next] = *std::move(claim);
      continue;
    }
    // All ones looks like a counter in use, and is a device that is not there.
    if (auto read = registers_.read(counter.control.offset, counter.control.bytes); !read) {
      return read.error();
    }
    for (auto& mask : if_alone) mask &= ~(1U << *next);
    for (auto& mask : beside_ours) mask &= ~(1U << *next);
  }
  if (assign_counters(if_alone)) return std::optional<std::vector<int>>{};
  return busy("another tool holds the counters that are needed");
}

Result<std::shared_ptr<BoxHardware::LiveFilter>> BoxHardware::set_filter(int position,
                                                                         std::uint64_t value) {
  if (auto ours = filters_[position].lock()) return ours;
  const auto& [target, rule] = box_.filters[position];
  auto live = std::make_shared<LiveFilter>(LiveFilter{.wanted = value, .held = value});
  const auto in_use = others_count(rule);
  if (!in_use) return in_use.error();
  if (!*in_use) {
    auto claim = Claim::acquire(registers_, journal_, target);
    if (!claim && claim.error().reason != Reason::kBusy) return claim.error();
    if (claim) live->claim = *std::move(claim);
  }
  const auto now = registers_.read_any(target.offset, target.bytes);
  if (!now) return now.error();
  if (*now != value) {
    if (!live->claim) return busy("another tool needs the unit's filter as it is");
    if (auto set = live->claim->set(value); !set) return set.error();
    live->held = live->claim->held();
  }
  filters_[position] = live;
  return live;
}

Result<std::shared_ptr<BoxHardware::LiveCounter>> BoxHardware::set_counter(
    int index, const Setting& setting, std::unique_ptr<Claim> control) {
  if (auto ours = counters_[index].lock()) return ours;
  auto live = std::make_shared<LiveCounter>(LiveCounter{setting, std::move(control)});
  live->filters = std::make_unique<OwnFilters>(registers_, *live->control);
  for (const Field& filter : unit_.own_filters) {
    const auto set = live->filters->set(filter.at + unit_.own_filter_step * index,
                                        extract_bits(setting.own_filters, filter.mask));
    if (!set) return set.error();
  }
  if (auto set = live->control->set(setting.control); !set) return set.error();
  if (live->control->held() != setting.control) {
    return Error{Reason::kNotSupported, fmt::format("counter {} keeps {:#x} of the control {:#x}",
                                                    index, live->control->held(), setting.control)};
  }
  counters_[index] = live;
  return live;
}

Result<void> BoxHardware::set_registers(const BoxProgram& program, Reserved& reserved, Run& run) {
  if (auto thawed = thaw(); !thawed) return thawed;
  for (const auto& [position, value] : program.filters) {
    auto filter = set_filter(position, value);
    if (!filter) return filter.error();
    run.filters[position] = *std::move(filter);
  }
  for (std::size_t i = 0; i < run.places.size(); ++i) {
    const int index = run.places[i];
    auto counter = set_counter(index, program.settings[i], std::move(reserved[index]));
    if (!counter) return counter.error();
    run.counters.push_back(*std::move(counter));
  }
  return {};
}

Result<std::optional<BoxHardware::Run>> BoxHardware::start(const BoxProgram& program) {
  for (const auto& [position, value] : program.filters) {
    const auto ours = filters_[position].lock();
    if (ours && ours->wanted != value) return std::optional<Run>{};
  }
  Reserved reserved;
  const auto places = reserve(program, reserved);
  if (!places) return places.error();
  if (!*places) return std::optional<Run>{};
  Run run{.places = **places};
  if (auto set = set_registers(program, reserved, run); !set) {
    stop(std::move(run));
    return set.error();
  }
  return std::optional{std::move(run)};
}

void BoxHardware::stop(Run run) {
  run.counters.clear();
  // Another tool may have begun to count through a filter as we set it.
  for (const auto& [position, filter] : run.filters) {
    if (filter.use_count() > 1 || !filter->claim) continue;
    if (others_count(box_.filters[position].rule).value_or(false)) filter->claim->abandon();
  }
}

Result<void> BoxHardware::read(Run& run) {
  std::vector<std::uint64_t> counts;
  for (const int index : run.places) {
    const auto count = registers_.read_counter(box_.counters[index].count);
    if (!count) return count.error();
    counts.push_back(*count);
  }
  run.moved = counts != run.counts;
  if (run.moved) run.known_idle = false;
  run.counts = std::move(counts);
  return {};
}

Result<void> BoxHardware::verify(Run& run) {
  for (const auto& counter : run.counters) {
    auto ours = counter->control->still_ours();
    if (ours && *ours) ours = counter->filters->still_ours();
    if (!ours) return ours.error();
    counter->lost = counter->lost || !*ours;
  }
  for (const auto& [position, filter] : run.filters) {
    const Writable& target = box_.filters[position].target;
    const auto value = registers_.read_any(target.offset, target.bytes);
    if (!value) return value.error();
    filter->lost = filter->lost || *value != filter->held;
  }
  if (run.lost()) return busy("dropped an interval in which another tool took a counter");
  if (!box_control_) return {};
  const auto control = registers_.read(*box_control_, 4);
  if (!control) return control.error();
  Result<bool> frozen = (*control & unit_.bits.freeze) != 0;
  if (!*frozen && !run.moved && !run.known_idle) frozen = moves_once_unfrozen(run, *control);
  if (!frozen) return frozen.error();
  if (!*frozen) return {};
  return busy("dropped an interval in which another tool froze the unit");
}

}  // namespace pmu::direct
