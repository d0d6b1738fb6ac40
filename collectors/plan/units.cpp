#include "collectors/plan/units.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/plan/driver_rules.h"
#include "collectors/plan/missing_units.h"
#include "collectors/plan/placing.h"

namespace pmu {
namespace {

/// A family's PMUs, in the order of the numbers in their names.
std::vector<Pmu*> gather(const std::string& family, const UnitDescription& unit, Machine& machine) {
  std::vector<Pmu*> pmus;
  for (auto& pmu : machine.pmus) {
    const auto names_it = [&](const std::string& other) { return fits_pattern(other, pmu.family); };
    if (std::ranges::any_of(unit.other_names, names_it)) pmu.family = family;
    if (pmu.family == family) pmus.push_back(&pmu);
  }
  std::ranges::stable_sort(pmus, {}, [](const Pmu* pmu) { return pmu->name.size(); });
  return pmus;
}

/// Numbers each socket's boxes from 0, in the order of their PMUs.
void renumber_within_sockets(const std::vector<Pmu*>& pmus) {
  std::map<std::string, int> counts;
  for (Pmu* pmu : pmus) {
    for (auto& box : pmu->boxes)
      box.number = counts[box.labels.contains("socket") ? box.labels.at("socket") : ""]++;
  }
}

void label_box(const UnitDescription& unit, const Machine& machine, Box& box) {
  if (!unit.number_label.empty()) box.labels[unit.number_label] = std::to_string(box.number);
  if (unit.per_controller > 0) {
    box.labels["controller"] = std::to_string(box.number / unit.per_controller);
  }
  add_controller_node(machine, box.labels);
}

void describe_pmu(const UnitDescription& unit, const Machine& machine, Pmu& pmu) {
  const bool smt = machine.constants.at("smt_on") != 0;
  // What direct access learnt from the hardware comes first.
  const Limits found = pmu.limits;
  pmu.limits = unit.limits;
  if (!smt && unit.counters_without_smt > 0) pmu.limits.counters = unit.counters_without_smt;
  if (found.counters > 0) pmu.limits.counters = found.counters;
  if (!found.fixed.empty()) pmu.limits.fixed = found.fixed;
  if (!found.restricted.empty()) pmu.limits.restricted = found.restricted;
  pmu.limits.free_running |= found.free_running;
  pmu.limits.one_filter |= found.one_filter;
  if (pmu.is_direct()) pmu.limits.wraps_in = found.wraps_in;

  std::erase_if(pmu.boxes,
                [&](const Box& box) { return std::ranges::count(unit.unwired, box.number) > 0; });
  for (auto& box : pmu.boxes) label_box(unit, machine, box);
}

/// A kernel that does not list the unwired boxes numbers the others without gaps. Then no number
/// is to be dropped, and none tells its controller.
UnitDescription as_the_kernel_numbers(UnitDescription unit, const std::vector<Pmu*>& pmus) {
  if (unit.unwired.empty()) return unit;
  const int last = std::ranges::max(unit.unwired);
  if (std::ranges::none_of(pmus, [&](const Pmu* pmu) {
        return pmu->is_perf() && std::ranges::count(pmu->boxes, last, &Box::number) > 0;
      })) {
    unit.unwired.clear();
    unit.per_controller = 0;
  }
  return unit;
}

void place_devices(const PortNumbering& ports, const Box& stack, Machine& machine) {
  for (auto& device : machine.pci_devices) {
    if (stack.root_bus.empty() || device.root_bus != stack.root_bus) continue;
    int port = device.root_device - ports.first_device;
    if (port >= ports.count && ports.chipset_stack == stack.number) port = 0;
    if (port < 0 || port >= ports.count) continue;
    device.port = stack.labels;
    device.port["port"] = std::to_string(port);
  }
}

/// Some kernels take each chiplet for a die, and list the socket's boxes again under each of them.
void drop_repeated_boxes(const std::vector<Pmu*>& pmus, const Machine& machine) {
  std::map<std::string, CpuId> readers;
  for (const Pmu* pmu : pmus) {
    for (const Box& box : pmu->boxes) {
      CpuId& reader = readers.try_emplace(box.labels.at("socket"), box.cpu).first->second;
      reader = std::min(reader, box.cpu);
    }
  }
  for (Pmu* pmu : pmus) {
    std::erase_if(pmu->boxes,
                  [&](const Box& box) { return box.cpu != readers.at(box.labels.at("socket")); });
    for (Box& box : pmu->boxes) {
      box.labels = labels_of_socket(machine, find_cpu(machine, box.cpu)->socket);
    }
    std::erase_if(pmu->isolated, [&](const IsolatedBox& box) {
      return readers.contains(box.labels.at("socket"));
    });
  }
}

/// Haswell's and Broadwell's driver lists no more slices than cores, and some parts have more.
void mark_missing_slices(const UnitDescription& unit, const std::vector<Pmu*>& pmus,
                         const Machine& machine) {
  const int size = machine.cache_kibibytes.value_or(0);
  if (unit.slice_kibibytes == 0 || size % unit.slice_kibibytes != 0) return;
  const int slices = size / unit.slice_kibibytes;
  for (Pmu* pmu : pmus) {
    const auto listed = std::ranges::count(pmus, pmu->is_direct(), &Pmu::is_direct);
    if (listed >= slices) continue;
    pmu->partial = {Reason::kNotSupported,
                    fmt::format("only {} of the last-level cache's {} slices can be counted, so a "
                                "sum over {} is too low",
                                listed, slices, pmu->family)};
  }
}

}  // namespace

void describe_units(const Platform& platform, Machine& machine) {
  for (const auto& [family, unit] : platform.units) {
    const std::vector<Pmu*> pmus = gather(family, unit, machine);
    place_boxes(unit, pmus, machine);
    if (unit.once_per_socket) drop_repeated_boxes(pmus, machine);
    if (unit.numbered_across_sockets) renumber_within_sockets(pmus);
    mark_missing_slices(unit, pmus, machine);
    const UnitDescription by_kernel = as_the_kernel_numbers(unit, pmus);
    for (Pmu* pmu : pmus) {
      describe_pmu(pmu->is_perf() ? by_kernel : unit, machine, *pmu);
      if (!unit.ports) continue;
      for (const auto& stack : pmu->boxes) place_devices(*unit.ports, stack, machine);
    }
  }
  for (Pmu& pmu : machine.pmus) pmu.quirks = quirks_of(pmu, platform.quirks);
  explain_missing_units(platform, machine);
}

}  // namespace pmu
