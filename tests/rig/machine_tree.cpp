#include "tests/rig/machine_tree.h"

#include <fmt/format.h>

#include <algorithm>

namespace pmu::test {
namespace {

constexpr const char* kCpus = "/sys/devices/system/cpu";

/// As "0-3,8".
std::string list_of(const std::set<int>& ids) {
  std::vector<std::string> runs;
  for (const int first : ids) {
    if (ids.contains(first - 1)) continue;
    int last = first;
    while (ids.contains(last + 1)) ++last;
    runs.push_back(last == first ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return fmt::to_string(fmt::join(runs, ","));
}

std::string cpuinfo_of(const Processor& processor) {
  if (processor.vendor.starts_with("0x")) {
    return fmt::format(
        "processor\t: 0\nBogoMIPS\t: 2000.00\nFeatures\t: fp asimd\nCPU implementer\t: {}\nCPU "
        "architecture: {}\n"
        "CPU variant\t: 0x0\nCPU part\t: {:#x}\nCPU revision\t: {}\n",
        processor.vendor, processor.family, processor.model, processor.stepping);
  }
  return fmt::format(
      "processor\t: 0\nvendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\nmodel name\t: {}\n"
      "stepping\t: {}\nflags\t\t: fpu tsc msr{}\npower management:\n",
      processor.vendor, processor.family, processor.model, processor.name, processor.stepping,
      processor.hypervisor ? " hypervisor" : "");
}

/// The cores of each socket and die, in the order of the kernel's logical dies.
std::map<std::pair<int, int>, std::set<int>> dies_of(const FakeMachine& machine) {
  std::map<std::pair<int, int>, std::set<int>> dies;
  for (const auto& cpu : machine.cpus) dies[{cpu.socket, cpu.die}].insert(cpu.core);
  return dies;
}

void write_zone(const std::string& id, const std::string& name, FileTree& files) {
  const std::string folder = "/sys/class/powercap/intel-rapl:" + id;
  const bool limited = name.starts_with("package");
  files.set(folder + "/name", name);
  files.set(folder + "/energy_uj", "0");
  files.set(folder + "/max_energy_range_uj", "262143328850");
  files.set(folder + "/enabled", limited ? "1" : "0");
  files.set(folder + "/constraint_0_name", "long_term");
  files.set(folder + "/constraint_0_power_limit_uw", limited ? "250000000" : "0");
}

void write_powercap(const FakeMachine& machine, FileTree& files) {
  const auto has = [&](const char* zone) { return std::ranges::count(machine.powercap, zone) > 0; };
  if (!has("package")) return;
  const auto dies = dies_of(machine);
  const bool several_dies = std::ranges::any_of(machine.cpus, &FakeCpu::die);
  int zone = 0;
  for (const auto& [place, cores] : dies) {
    const std::string die = several_dies ? fmt::format("-die-{}", place.second) : "";
    write_zone(std::to_string(zone), fmt::format("package-{}{}", place.first, die), files);
    int subzone = 0;
    for (const char* name : {"core", "dram"}) {
      if (has(name)) write_zone(fmt::format("{}:{}", zone, subzone++), name, files);
    }
    if (++zone == 1 && has("psys")) write_zone(std::to_string(zone++), "psys", files);
  }
}

void write_hwmon(const FakeMachine& machine, FileTree& files) {
  if (machine.hwmon.empty()) return;
  int logical_die = 0;
  for (const auto& [place, cores] : dies_of(machine)) {
    const std::string folder = fmt::format("/sys/class/hwmon/hwmon{}", logical_die);
    int sensors = 0;
    const auto add_sensor = [&](const std::string& label) {
      files.set(fmt::format("{}/temp{}_label", folder, ++sensors), label);
      files.set(fmt::format("{}/temp{}_input", folder, sensors), "50000");
    };
    files.set(folder + "/name", machine.hwmon);
    if (machine.hwmon == "k10temp") {
      files.link(folder + "/device", fmt::format("../../../0000:00:{:x}.3", 0x18 + logical_die));
      add_sensor("Tctl");
    } else {
      add_sensor(fmt::format("Package id {}", logical_die));
      for (const int core : cores) add_sensor(fmt::format("Core {}", core));
    }
    ++logical_die;
  }
}

}  // namespace

void write_topology(const FakeMachine& machine, FileTree& files) {
  files.set("/proc/cpuinfo", cpuinfo_of(machine.processor));
  std::set<int> present;
  std::set<int> online;
  std::set<std::tuple<int, int, int>> cores;
  std::map<int, std::set<int>> nodes;
  for (const int node : machine.memory_only_nodes) nodes.try_emplace(node);
  for (const auto& cpu : machine.cpus) {
    const std::string folder = fmt::format("{}/cpu{}/topology", kCpus, cpu.id);
    present.insert(cpu.id);
    nodes.try_emplace(cpu.node);
    files.link(fmt::format("/sys/devices/system/node/node{}/cpu{}", cpu.node, cpu.id),
               fmt::format("../../cpu/cpu{}", cpu.id));
    files.remove(folder);
    if (!cpu.online) continue;
    online.insert(cpu.id);
    cores.emplace(cpu.socket, cpu.die, cpu.core);
    nodes[cpu.node].insert(cpu.id);
    files.set(folder + "/physical_package_id", std::to_string(cpu.socket));
    files.set(folder + "/die_id", std::to_string(cpu.die));
    files.set(folder + "/core_id", std::to_string(cpu.core));
  }
  files.set(fmt::format("{}/present", kCpus), list_of(present));
  files.set(fmt::format("{}/online", kCpus), list_of(online));
  files.set(fmt::format("{}/smt/active", kCpus), cores.size() < online.size() ? "1" : "0");
  for (const auto& [node, cpus] : nodes) {
    files.set(fmt::format("/sys/devices/system/node/node{}/cpulist", node), list_of(cpus));
  }
}

void write_pmu(const FakeMachine& machine, const FakePmu& pmu, std::uint32_t type,
               FileTree& files) {
  const std::string folder = "/sys/bus/event_source/devices/" + pmu.name;
  files.set(folder + "/type", std::to_string(type));
  for (const auto& [term, field] : pmu.formats) files.set(folder + "/format/" + term, field);
  for (const auto& [name, text] : pmu.events) files.set(folder + "/events/" + name, text);
  for (std::size_t die = 0; die < pmu.die_files.size(); ++die) {
    if (pmu.die_files[die].empty()) continue;
    files.set(fmt::format("{}/die{}", folder, die), pmu.die_files[die]);
  }
  if (pmu.span == FakePmu::Span::kCpu) {
    if (!pmu.cpus.empty()) files.set(folder + "/cpus", list_of(pmu.cpus));
    return;
  }

  const auto named = parse_number_list(files.bytes(folder + "/cpumask").value_or("")).value();
  std::map<std::vector<int>, int> readers;
  for (const auto& cpu : machine.cpus) {
    if (!cpu.online || (!pmu.cpus.empty() && !pmu.cpus.contains(cpu.id))) continue;
    const auto reader = readers.try_emplace(box_of(pmu, cpu), cpu.id).first;
    if (std::ranges::count(named, cpu.id) > 0) reader->second = cpu.id;
  }
  std::set<int> mask;
  for (const auto& [box, cpu] : readers) mask.insert(cpu);
  files.set(folder + "/cpumask", list_of(mask));
}

void write_sensors(const FakeMachine& machine, FileTree& files) {
  write_powercap(machine, files);
  write_hwmon(machine, files);
}

}  // namespace pmu::test
