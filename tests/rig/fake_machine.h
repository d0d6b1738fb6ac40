#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/model/machine.h"
#include "tests/rig/file_tree.h"

namespace pmu::test {

struct FakeCpu {
  int id = 0;
  int socket = 0;
  int die = 0;
  int core = 0;
  int node = 0;
  bool online = true;
};

/// A kernel PMU and the hardware behind it.
struct FakePmu {
  /// What each of its boxes serves.
  enum class Span { kCpu, kCore, kNode, kDie, kSocket };

  std::string name;
  Span span = Span::kDie;
  std::map<std::string, std::string> formats;
  std::map<std::string, std::string> events;  ///< By file name, so with .scale and .unit too.

  int counters = 0;               ///< General counters; 0 if its events need none.
  std::set<std::uint64_t> fixed;  ///< Configs that have a counter of their own.
  std::map<std::uint64_t, std::uint32_t> restricted;  ///< The counters of some event codes.
  bool one_filter = false;
  bool refuses_groups = false;
  std::optional<std::uint64_t> watchdog;  ///< The config that the NMI watchdog counts on it.

  std::set<int> cpus;                  ///< If not empty, it serves only these.
  std::vector<std::string> die_files;  ///< By logical die; an empty text is no file.
  bool shares_one_box = false;         ///< A faulty driver has bound its family to one box.
};

struct FakeMachine {
  Processor processor;
  std::vector<FakeCpu> cpus;
  std::vector<int> memory_only_nodes;
  std::vector<FakePmu> pmus;
  std::vector<std::string> powercap;  ///< Of package, dram, core and psys.
  std::string hwmon;                  ///< coretemp, k10temp or none.
  FileTree files;                     ///< Whatever else it has.

  /// Adds `pmu` once for each number, which becomes the end of its name.
  void add(const FakePmu& pmu, const std::vector<int>& numbers);
  /// Takes a PMU or a family out, and gives what was taken.
  std::vector<FakePmu> remove(std::string_view pmu);
  /// Throws if there is none.
  FakePmu& pmu(std::string_view name);

  /// A DDR5 module in the SMBIOS table. An empty slot has no size.
  void add_dimm(int megatransfers, bool fitted = true, char type = 0x22);
  /// A function behind the root port at `root_device` of a bus such as "0000:16".
  void add_pci_device(const std::string& root_bus, int root_device, const std::string& address,
                      const std::string& driver);
};

/// Whether `name` is that PMU, or a numbered PMU of that family.
bool is_of(std::string_view name, std::string_view pmu);

/// Equal for the CPUs that share a box of the PMU.
std::vector<int> box_of(const FakePmu& pmu, const FakeCpu& cpu);

}  // namespace pmu::test
