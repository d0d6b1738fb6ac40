#include "collectors/survey/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

bool has_controller_without_node(const Pmu& pmu) {
  return std::ranges::any_of(pmu.boxes, [](const Box& box) {
    return box.labels.contains("controller") && !box.labels.contains("numa_node");
  });
}

/// In a guest with no PMU that is the first cause, and the host helps only if it would do better.
void blame_the_hypervisor(const Machine& machine, Plan& plan) {
  if (!machine.processor.hypervisor || std::ranges::count(machine.pmus, "cpu", &Pmu::family) > 0) {
    return;
  }
  for (auto& collector : plan.collectors) {
    const auto& problem = collector.problem;
    if (!problem) continue;
    const auto cause = std::ranges::find(collector.omissions, *problem, &Omission::error);
    const bool is_vague = problem->reason == Reason::kNotPresent && problem->fix.empty();
    if (cause == collector.omissions.end()) continue;
    if (cause->expected) {
      collector.problem = {Reason::kNotPresent,
                           "this virtual machine has no PMU, and its host would not give it "
                           "either: " +
                               cause->error.message};
    } else if (is_vague) {
      collector.problem = {Reason::kNotPresent, "this virtual machine has no PMU",
                           "run the exporter on the host"};
    }
  }
}

std::optional<int> last_controller(const Machine& machine, int socket) {
  std::optional<int> last;
  for (const auto& pmu : machine.pmus) {
    for (const auto& box : pmu.boxes) {
      const auto controller = box.labels.find("controller");
      if (controller == box.labels.end() || !box.labels.contains("socket") ||
          parse_int(box.labels.at("socket")) != socket) {
        continue;
      }
      last = std::max(last, parse_int(controller->second));
    }
  }
  return last;
}

}  // namespace

Result<void> check_node_map(const Settings& settings, const Machine& machine) {
  for (const auto& [socket, nodes] : settings.controller_nodes) {
    const auto last = last_controller(machine, socket);
    for (const auto& [controller, node] : nodes) {
      // A list of the channels' nodes would otherwise put every controller in the first one.
      if (last && controller > *last) {
        return invalid(fmt::format(
            "memory_controller_nodes gives a node for controller {} of socket {}, whose last "
            "controller is {}; `granularity: controller` shows them",
            controller, socket, *last));
      }
      const auto cpu = std::ranges::find(machine.cpus, node, &Cpu::node);
      const bool exists = machine.nodes.contains(node);
      if (exists && (cpu == machine.cpus.end() || cpu->socket == socket)) continue;
      return invalid(fmt::format(
          "memory_controller_nodes gives node {} for controller {} of socket {}, but {}", node,
          controller, socket,
          exists ? fmt::format("that node is in socket {}", cpu->socket)
                 : "this machine has no such node"));
    }
  }
  return {};
}

void add_advice(const Survey& survey, const Settings& settings, Plan& plan) {
  const Machine& machine = survey.machine;
  if (!settings.platform_files.empty() && survey.platform.file.empty()) {
    plan.warnings.push_back(fmt::format(
        "none of your platform files is used: the built-in '{}' is the closest match for this "
        "processor ({}, family {:#x}, model {:#x}, stepping {})",
        survey.platform.name, machine.processor.vendor, machine.processor.family,
        machine.processor.model, machine.processor.stepping));
  }
  blame_the_hypervisor(machine, plan);
  if (const auto excluded = std::ranges::count(machine.cpus, true, &Cpu::excluded); excluded > 0) {
    plan.warnings.push_back(
        fmt::format("{} isolated CPUs are left alone, so the sums over cores leave them out; to "
                    "count them, set `count_isolated_cpus: true`",
                    excluded));
  }
  for (const CpuId reader : machine.excluded_readers) {
    plan.warnings.push_back(
        fmt::format("the kernel reads units that socket {} shares, such as its memory controllers, "
                    "through isolated CPU {}, so those are left out too; isolate another CPU in "
                    "its place, or set "
                    "`count_isolated_cpus: true`",
                    find_cpu(machine, reader)->socket, reader.value));
  }
  const bool has_nodes = machine.cpus.front().node.has_value() && !machine.offline_nodes;
  if (has_nodes && std::ranges::any_of(machine.pmus, has_controller_without_node)) {
    plan.warnings.emplace_back(
        "a socket has several NUMA nodes, and the kernel does not say which of them a memory "
        "controller serves, so memory traffic has no numa_node label; to give it one, list each "
        "socket's controllers' nodes, as in `memory_controller_nodes: {0: [0, 0, 1, 1], 1: [2, 2, "
        "3, 3]}`");
  }
}

}  // namespace pmu
