#include "collectors/plan/placing.h"

#include <algorithm>
#include <set>

#include "collectors/base/text.h"

namespace pmu {
namespace {

Labels labels_of_node(const Machine& machine, const Cpu& cpu) {
  Labels labels = labels_of_socket(machine, cpu.socket);
  if (cpu.node) labels["numa_node"] = std::to_string(*cpu.node);
  return labels;
}

/// All that is true of any part of the machine.
Labels labels_of_anywhere(const Machine& machine) {
  const std::vector<int> sockets = sockets_of(machine);
  return sockets.size() == 1 ? labels_of_socket(machine, sockets[0]) : Labels{};
}

Labels labels_of_die(const Machine& machine, bool is_second) {
  std::set<Labels> nodes;
  for (const Cpu& cpu : machine.cpus) nodes.insert(labels_of_node(machine, cpu));
  if (nodes.size() != 2) return labels_of_anywhere(machine);
  return is_second ? *nodes.rbegin() : *nodes.begin();
}

bool every_socket_has_a_reader(const std::vector<Pmu*>& pmus, const Machine& machine) {
  std::set<std::string> sockets;
  for (const Pmu* pmu : pmus) {
    for (const Box& box : pmu->boxes) sockets.insert(box.labels.at("socket"));
    for (const IsolatedBox& box : pmu->isolated) sockets.insert(box.labels.at("socket"));
  }
  return sockets.size() == sockets_of(machine).size();
}

}  // namespace

void place_boxes(const UnitDescription& unit, const std::vector<Pmu*>& pmus,
                 const Machine& machine) {
  const PlacedBy way = unit.placed_by;
  if (way == PlacedBy::kSocketOfCpu && !unit.second_die_from) return;
  const bool may_be_distinct =
      way == PlacedBy::kDistinctCpus || way == PlacedBy::kDistinctCpusOrOrder;
  if (may_be_distinct && every_socket_has_a_reader(pmus, machine)) return;

  const std::vector<int> sockets = sockets_of(machine);
  for (std::size_t position = 0; position < pmus.size(); ++position) {
    Pmu& pmu = *pmus[position];
    Labels labels = labels_of_anywhere(machine);
    if (unit.second_die_from) {
      const auto address = parse_unsigned("0x" + std::string{split(pmu.name, '_').back()});
      labels = labels_of_die(machine, address >= unit.second_die_from);
    } else if (way == PlacedBy::kDistinctCpusOrOrder && pmus.size() == sockets.size()) {
      labels = labels_of_socket(machine, sockets[position]);
    }
    for (Box& box : pmu.boxes) {
      box.labels = way == PlacedBy::kNodeOfCpu
                       ? labels_of_node(machine, *find_cpu(machine, box.cpu))
                       : labels;
    }
    if (way == PlacedBy::kNodeOfCpu) continue;
    for (IsolatedBox& box : pmu.isolated) box.labels = labels;
  }
}

}  // namespace pmu
