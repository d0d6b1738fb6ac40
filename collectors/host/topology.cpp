#include "collectors/host/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/base/text.h"
#include "collectors/host/arm_server.h"
#include "collectors/host/drivers.h"
#include "collectors/host/isolation.h"
#include "collectors/host/perf_pmus.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

constexpr const char* kNodes = "/sys/devices/system/node";

Processor read_processor(Host& host) {
  const std::string cpuinfo = host.read_file("/proc/cpuinfo").value_or("");
  Processor processor;
  for (const auto line : split(std::string_view{cpuinfo}.substr(0, cpuinfo.find("\n\n")), '\n')) {
    const auto colon = line.find(':');
    const auto key = trim(line.substr(0, colon));
    const std::string value{trim(line.substr(colon + 1))};
    const int number = static_cast<int>(parse_unsigned(value).value_or(0));
    if (key == "vendor_id" || key == "CPU implementer") processor.vendor = value;
    if (key == "cpu family" || key == "CPU architecture") processor.family = number;
    if (key == "model" || key == "CPU part") processor.model = number;
    if (key == "stepping" || key == "CPU revision") processor.stepping = number;
    if (key == "CPU variant") processor.variant = number;
    // arch/arm64/kernel/time.c makes this figure from the system counter's rate.
    if (key == "BogoMIPS") processor.system_counter_hz = parse_double(value).value_or(0) * 1e6 / 2;
    if (key == "model name") processor.name = value;
    if (key == "flags")
      processor.hypervisor = (" " + value + " ").find(" hypervisor ") != value.npos;
  }
  if (processor.is_arm()) identify_arm_server(host, processor);
  return processor;
}

/// Arm's firmware gives a socket any number, such as the offset of its entry in an ACPI table.
void number_sockets_from_zero(Machine& machine) {
  const std::vector<int> ids = sockets_of(machine);
  for (Cpu& cpu : machine.cpus) {
    cpu.socket = static_cast<int>(std::ranges::lower_bound(ids, cpu.socket) - ids.begin());
  }
}

std::optional<Cpu> read_cpu(Host& host, int id) {
  const std::string folder = fmt::format("{}/cpu{}/topology/", sysfs::kCpus, id);
  const auto socket = sysfs::number(host, folder + "physical_package_id");
  if (!socket) return std::nullopt;  // It has just gone offline.
  // Some architectures give -1 for what their firmware does not describe.
  return Cpu{.id = CpuId{id},
             .socket = std::max(*socket, 0),
             .die = std::max(sysfs::number(host, folder + "die_id").value_or(0), 0),
             .core = sysfs::number(host, folder + "core_id").value_or(id)};
}

/// Calls `change` on each of the CPUs that is online.
template <typename Change>
void for_online(const std::vector<int>& ids, Machine& machine, const Change& change) {
  for (const int id : ids) {
    const auto cpu = std::ranges::lower_bound(machine.cpus, CpuId{id}, {}, &Cpu::id);
    if (cpu != machine.cpus.end() && cpu->id.value == id) change(*cpu);
  }
}

/// The CPUs that a node's folder links to. An offline one leaves the cpulist, but keeps its link.
std::vector<int> linked_cpus(Host& host, const std::string& node_folder) {
  std::vector<int> cpus;
  for (const auto& entry : sysfs::names(host, node_folder)) {
    if (const auto cpu = sysfs::number_after(entry, "cpu")) cpus.push_back(*cpu);
  }
  return cpus;
}

void read_nodes(Host& host, Machine& machine) {
  for (const auto& name : sysfs::names(host, kNodes)) {
    const auto node = sysfs::number_after(name, "node");
    if (!node) continue;
    machine.nodes.insert(*node);
    const std::string folder = fmt::format("{}/{}", kNodes, name);
    const auto listed = sysfs::list(host, folder + "/cpulist");
    bool has_cpus = false;
    for_online(listed ? *listed : linked_cpus(host, folder), machine, [&](Cpu& cpu) {
      cpu.node = node;
      has_cpus = true;
    });
    if (has_cpus) continue;
    (linked_cpus(host, folder).empty() ? machine.memory_only_nodes : machine.offline_nodes) = true;
  }
}

/// die_id alone does not tell: on AMD it can name a chiplet, which has no uncore of its own. Where
/// dies do have one, the kernel reads their sleep states and memory traffic on each.
bool has_several_dies(Host& host, Machine& machine) {
  std::set<int> sockets;
  std::set<std::pair<int, int>> dies;
  for (const char* pmu : {"cstate_die", "uncore_imc_0"}) {
    const auto mask = sysfs::list(host, fmt::format("{}/{}/cpumask", kPerfPmuFolder, pmu));
    for_online(mask.value_or(std::vector<int>{}), machine, [&](const Cpu& cpu) {
      sockets.insert(cpu.socket);
      dies.emplace(cpu.socket, cpu.die);
    });
  }
  return dies.size() > sockets.size();
}

/// Under cluster-on-die a socket shows one cache for each of its nodes.
std::optional<int> read_cache_size(Host& host, const Machine& machine) {
  int total = 0;
  std::set<int> served;
  for (const Cpu& cpu : machine.cpus) {
    if (cpu.socket != machine.cpus.front().socket || served.contains(cpu.id.value)) continue;
    const std::string folder = fmt::format("{}/cpu{}/cache/index3/", sysfs::kCpus, cpu.id.value);
    const std::string size = sysfs::text(host, folder + "size").value_or("");
    const auto kibibytes = parse_int(size.substr(0, size.find('K')));
    if (!kibibytes || *kibibytes < 0 || *kibibytes > (1 << 20)) return std::nullopt;
    total += *kibibytes;
    const auto sharers = sysfs::list(host, folder + "shared_cpu_list");
    if (!sharers) break;
    served.insert(sharers->begin(), sharers->end());
  }
  return total;
}

/// States 0 and 1 are polling and C1, in which a package stays awake.
bool can_sleep_deeply(Host& host, const Machine& machine) {
  const int cpu = machine.cpus.front().id.value;
  return sysfs::text(host, fmt::format("{}/cpu{}/cpuidle/state2/name", sysfs::kCpus, cpu))
      .has_value();
}

void set_constants(Host& host, Machine& machine) {
  std::set<std::tuple<int, int, int>> cores;
  for (const auto& cpu : machine.cpus) cores.emplace(cpu.socket, cpu.die, cpu.core);
  const auto tables = sysfs::names(host, "/sys/firmware/acpi/tables");
  const auto cxl_devices = sysfs::names(host, "/sys/bus/cxl/devices");
  const auto is_memory = [](const std::string& device) { return device.starts_with("mem"); };
  const auto smt = sysfs::number(host, fmt::format("{}/smt/active", sysfs::kCpus));
  const auto count = [](const auto& things) { return static_cast<double>(things.size()); };
  machine.constants = {
      {"smt_on", smt.value_or(cores.size() < machine.cpus.size() ? 1 : 0)},
      {"num_packages", count(sockets_of(machine))},
      {"num_dies", count(logical_dies(machine))},
      {"num_cores", count(cores)},
      {"num_cpus", count(machine.cpus) + machine.offline_cpus},
      {"num_cpus_online", count(machine.cpus)},
      {"num_numa_nodes", std::max(count(machine.nodes), 1.0)},
      {"has_pmem", std::ranges::count(tables, "NFIT") > 0 ? 1 : 0},
      {"has_cxl", std::ranges::any_of(cxl_devices, is_memory) ? 1 : 0},
      {"stepping", machine.processor.stepping},
      {"is_guest", machine.processor.hypervisor ? 1 : 0},
      {"has_deep_idle", can_sleep_deeply(host, machine) ? 1 : 0},
  };
  if (machine.processor.system_counter_hz > 0)
    machine.constants["system_counter_hz"] = machine.processor.system_counter_hz;
}

}  // namespace

Result<Machine> discover_topology(Host& host, bool count_isolated_cpus) {
  const std::string online_path = fmt::format("{}/online", sysfs::kCpus);
  const auto online = host.read_file(online_path);
  if (!online) return online.error();

  Machine machine{.processor = read_processor(host)};
  for (const int id :
       parse_number_list(sysfs::without_padding(*online)).value_or(std::vector<int>{})) {
    if (const auto cpu = read_cpu(host, id)) machine.cpus.push_back(*cpu);
  }
  if (machine.cpus.empty()) return invalid(online_path + " names no CPU that has a topology");
  std::ranges::sort(machine.cpus, {}, &Cpu::id);
  if (machine.processor.is_arm()) number_sockets_from_zero(machine);

  if (const auto present = sysfs::list(host, fmt::format("{}/present", sysfs::kCpus))) {
    machine.offline_cpus =
        std::max(static_cast<int>(present->size()) - static_cast<int>(machine.cpus.size()), 0);
  }
  if (!count_isolated_cpus) {
    const auto isolated = isolated_cpus(host);
    for (Cpu& cpu : machine.cpus) cpu.excluded = isolated.contains(cpu.id.value);
  }
  machine.several_dies = has_several_dies(host, machine);
  machine.nmi_watchdog = sysfs::number(host, "/proc/sys/kernel/nmi_watchdog") == 1;
  machine.mediated_pmu = has_mediated_pmu(host);
  machine.cache_kibibytes = read_cache_size(host, machine);
  read_nodes(host, machine);
  set_constants(host, machine);
  return machine;
}

}  // namespace pmu
