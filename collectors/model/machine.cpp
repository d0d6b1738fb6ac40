#include "collectors/model/machine.h"

#include <algorithm>
#include <set>

#include "collectors/base/text.h"

namespace pmu {

const Cpu* find_cpu(const Machine& machine, CpuId id) {
  const auto found = std::ranges::find(machine.cpus, id, &Cpu::id);
  return found == machine.cpus.end() ? nullptr : &*found;
}

std::vector<int> sockets_of(const Machine& machine) {
  std::set<int> sockets;
  for (const auto& cpu : machine.cpus) sockets.insert(cpu.socket);
  return {sockets.begin(), sockets.end()};
}

std::vector<Cpu> logical_dies(const Machine& machine) {
  std::map<std::pair<int, int>, Cpu> firsts;
  for (const auto& cpu : machine.cpus) {
    firsts.try_emplace({cpu.socket, machine.several_dies ? cpu.die : 0}, cpu);
  }
  std::vector<Cpu> dies;
  for (const auto& [place, cpu] : firsts) dies.push_back(cpu);
  return dies;
}

bool knows_a_root_bus(const Machine& machine) {
  return std::ranges::any_of(machine.pmus, [](const Pmu& pmu) {
    return std::ranges::any_of(pmu.boxes, [](const Box& box) { return !box.root_bus.empty(); });
  });
}

void add_controller_node(const Machine& machine, Labels& labels) {
  const auto controller = labels.find("controller");
  const auto socket = labels.find("socket");
  if (controller == labels.end() || socket == labels.end()) return;
  const auto nodes = machine.controller_nodes.find(parse_int(socket->second).value_or(-1));
  if (nodes == machine.controller_nodes.end()) return;
  const auto node = nodes->second.find(parse_int(controller->second).value_or(-1));
  if (node != nodes->second.end()) labels["numa_node"] = std::to_string(node->second);
}

Labels labels_of_cpu(const Machine& machine, const Cpu& cpu) {
  Labels labels{{"socket", std::to_string(cpu.socket)},
                {"core", std::to_string(cpu.core)},
                {"cpu", std::to_string(cpu.id.value)}};
  if (machine.several_dies) labels["die"] = std::to_string(cpu.die);
  if (cpu.node) labels["numa_node"] = std::to_string(*cpu.node);
  if (!cpu.core_type.empty()) labels["core_type"] = cpu.core_type;
  return labels;
}

Labels labels_of_socket(const Machine& machine, int socket, std::optional<int> die) {
  if (!machine.several_dies) die.reset();
  std::set<std::optional<int>> nodes;
  for (const auto& cpu : machine.cpus) {
    if (cpu.socket == socket && (!die || cpu.die == *die)) nodes.insert(cpu.node);
  }
  Labels labels{{"socket", std::to_string(socket)}};
  if (die) labels["die"] = std::to_string(*die);
  if (nodes.size() == 1 && *nodes.begin() && !machine.offline_nodes) {
    labels["numa_node"] = std::to_string(**nodes.begin());
  }
  return labels;
}

}  // namespace pmu
