#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/base/cpu_list.h"
#include "collectors/model/labels.h"
#include "collectors/model/pmu.h"

namespace pmu {

struct Processor {
  std::string vendor;  ///< "GenuineIntel". On Arm, the implementer: "0x41".
  int family = 0;
  int model = 0;  ///< On Arm, the part number.
  int stepping = 0;
  std::string name;
  bool hypervisor = false;
  int variant = 0;               ///< On Arm, the 3 of r3p1. The stepping is the 1.
  double system_counter_hz = 0;  ///< On Arm, the rate of the clock that stands for the TSC.
  /// On Arm a core does not name its chip, so this has each PMU's name and its `identifier`.
  std::map<std::string, std::string> pmus;

  bool is_arm() const { return vendor.starts_with("0x"); }
};

/// An online CPU.
struct Cpu {
  CpuId id;
  int socket = 0;
  int die = 0;
  int core = 0;
  std::optional<int> node;
  std::string core_type;  ///< Empty unless the machine has several.
  bool excluded = false;  ///< Isolated, and to be left alone.
};

/// A PCI function behind a root port.
struct PciDevice {
  std::string root_bus;  ///< "0000:16"
  int root_device = 0;   ///< The port's device number on that bus.
  Labels identity;       ///< device, vendor_id, device_id, class and driver.
  Labels port;           ///< socket, stack and port; empty unless known for certain.
};

/// What the kernel says about this machine.
struct Machine {
  Processor processor;
  std::vector<Cpu> cpus;
  int offline_cpus = 0;
  bool several_dies = false;       ///< In one socket, each with its own uncore.
  bool memory_only_nodes = false;  ///< NUMA nodes with no CPU: CXL, HBM or persistent memory.
  bool offline_nodes = false;  ///< NUMA nodes whose CPUs are all offline, so of no known socket.
  std::set<int> nodes;
  /// Excluded CPUs through which the kernel reads what others share. That is left alone too.
  std::set<CpuId> excluded_readers;
  bool nmi_watchdog = false;
  bool mediated_pmu = false;       ///< KVM hands the core counters to its guests.
  std::optional<int> lead_socket;  ///< The one that counts the whole platform's energy, if known.
  std::optional<int> cache_kibibytes;  ///< Of the last level, in the first socket.
  std::set<std::string> drivers;  ///< Those that are loaded, of the ones that we might suggest.
  /// See Settings. A box that tells its controllers apart by event gets its nodes late.
  std::map<int, std::map<int, int>> controller_nodes;
  std::vector<Pmu> pmus;
  std::map<std::string, Error> missing;  ///< Why a family that the platform has is not in `pmus`.
  std::vector<PciDevice> pci_devices;
  std::set<std::string> recorded_counters;  ///< In a replay, the CounterSpec::key() of each.
  std::map<std::string, double> constants;  ///< Formulas' `#name`, in lower case.
};

const Cpu* find_cpu(const Machine& machine, CpuId id);

/// The sockets that have an online CPU, in ascending order.
std::vector<int> sockets_of(const Machine& machine);

/// One CPU of each socket, or of each die if there are several, in the order in which the kernel
/// numbers its logical dies.
std::vector<Cpu> logical_dies(const Machine& machine);

/// Whether any PCIe stack is known to serve a particular bus.
bool knows_a_root_bus(const Machine& machine);

/// Adds numa_node to the labels of a memory controller, if the settings give its node.
void add_controller_node(const Machine& machine, Labels& labels);

/// socket, die, numa_node, core_type, core and cpu, as far as they apply.
Labels labels_of_cpu(const Machine& machine, const Cpu& cpu);

/// The labels of something that serves a whole socket, or one die of it: numa_node is there only if
/// all its CPUs are known to be in one node.
Labels labels_of_socket(const Machine& machine, int socket, std::optional<int> die = std::nullopt);

}  // namespace pmu
