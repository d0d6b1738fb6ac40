#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/machine.h"

// What a file in config/registers says. Addresses are relative to a box's base, which its locator
// finds. docs/direct-access.md describes the keys.
namespace pmu::direct {

/// What `locator` can be in a register map.
inline constexpr auto kLocatorNames =
    std::to_array<std::string_view>({"msr", "cores", "pci", "memory_controllers", "device_table",
                                     "discovery", "beside_discovered"});

/// Some bits of a register.
struct Field {
  std::uint64_t at = 0;
  std::uint64_t mask = 0;
};

/// How many boxes a socket has.
struct CountRule {
  enum class By { kList, kCores, kSetBits, kDieKind, kMsr };
  By by = By::kList;
  int id = 0;          ///< The PCI device that holds `field`.
  int bus_offset = 0;  ///< Its bus, less that of the bus that tells its socket.
  Field field;
  std::vector<int> counts;  ///< For each kind of die.
};

struct PciFunction {
  int id = 0;
  std::optional<std::pair<int, int>> slot;  ///< Device and function, if the id is not unique.
};

/// A named locator and its parameters.
struct Find {
  std::string locator;
  std::vector<std::uint64_t> bases;
  std::uint64_t base = 0;
  std::uint64_t stride = 0;
  int boxes = 0;
  CountRule count;
  std::vector<PciFunction> functions;
  int id = 0;
  int controllers = 0;
  int numbers = 1;  ///< Box numbers that each controller takes up.
  int type = 0;
  int control_step = 0;
};

struct Layout {
  int counters = 0;
  int width = 48;
  std::optional<std::uint64_t> box_control;
  std::uint64_t control = 0;
  int control_step = 4;  ///< And so a control's size. MSRs are always one apart.
  std::uint64_t counter = 0;

  bool operator==(const Layout&) const = default;
};

/// The config that selects a box's fixed counter.
inline constexpr std::uint64_t kFixedConfig = 0xff;
inline constexpr std::uint64_t kFixedEnable = std::uint64_t{1} << 22;

struct FixedRegisters {
  std::uint64_t control = 0;
  std::uint64_t counter = 0;
};

/// The MSR that freezes all of a socket's boxes.
struct GlobalControl {
  std::uint64_t at = 0;
  std::uint64_t freeze = 0;
  std::uint64_t unfreeze = 0;           ///< 0 if clearing `freeze` does it.
  std::optional<FixedRegisters> clock;  ///< Shows a freeze where `freeze` cannot be read back.
};

struct ControlBits {
  std::uint64_t enable = 0;  ///< In a counter's control; 0 if any event code makes it count.
  std::uint64_t freeze = 0;  ///< In the box control.
  std::uint64_t resets = 0;  ///< In the box control. They are never written.
};

/// A register that holds some bits of config1.
struct Filter {
  Field field;  ///< The mask is of config1. All the counters of a box share it.
  /// Values and masks of the events that depend on it even if they ask for 0.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> read_by;
};

/// A register that is only ever read: a free-running counter or a sensor.
struct Readout {
  std::string name;
  std::uint64_t config = 0;
  std::vector<std::uint64_t> at;  ///< One for each box, or one that `stride` moves.
  std::uint64_t stride = 0;
  std::uint64_t mask = 0;
  std::uint64_t valid = 0;
  bool level = false;
  std::optional<Field> below;        ///< The level is this, less the reading.
  std::optional<int> energy_unit;    ///< One count is 2^-this joules.
  std::optional<Field> energy_from;  ///< The same, from a register.

  std::uint64_t address(int box) const {
    return at.size() > 1 ? at.at(box) : at.front() + stride * box;
  }
};

struct PeerRule {
  Field up;
  Field socket;
};

/// Which root bus each PCIe stack serves: by an MSR with a byte for each, or by a device on it.
struct RootBusRule {
  std::optional<std::uint64_t> msr;
  int id = 0;
  Field stack;
  std::vector<int> boxes;  ///< For each value of `stack`.
};

/// A family of boxes.
struct Unit {
  std::string family;
  bool lone = false;  ///< Its PMU's name has no number.
  Find find;
  PmuFormat format;
  double max_rate = 0;  ///< Counts a second that no real event reaches.
  std::optional<PeerRule> peer;
  std::optional<RootBusRule> root_buses;

  std::vector<Readout> readouts;  ///< If there are any, nothing below applies.
  bool absent_if_zero = false;    ///< A readout that gives 0 is not implemented.

  Layout layout;
  std::optional<FixedRegisters> fixed;
  ControlBits bits;
  std::vector<Filter> filters;
  /// The filters that each counter has to itself, as they are for counter 0. A mask is of config1.
  std::vector<Field> own_filters;
  std::uint64_t own_filter_step = 0;                  ///< From one counter's to the next's.
  std::map<std::uint64_t, std::uint32_t> restricted;  ///< See Limits.

  bool programmable() const { return readouts.empty(); }
};

/// How a PCI bus is traced to its socket.
struct BusRule {
  int ubox = 0;
  std::uint64_t node_id = 0;
  std::uint64_t node_map = 0;
  bool others_follow_higher = true;
};

struct DiscoveryRule {
  int id = 0;
  std::uint64_t first_msr = 0;
  std::uint64_t last_msr = 0;
};

struct RegisterMap {
  std::string name;
  std::string vendor;
  int family = 0;
  std::vector<int> models;
  std::optional<BusRule> buses;
  DiscoveryRule discovery;
  std::optional<GlobalControl> global_control;
  std::vector<Unit> units;

  bool describes(const Processor& processor) const;
};

/// Gives the text of the file of that name, if there is one.
using MapFiles = std::function<std::optional<std::string_view>(const std::string& name)>;

Result<RegisterMap> read_register_map(const std::string& name, const MapFiles& files);

/// One of the maps that are compiled in. No other is ever used on hardware.
Result<RegisterMap> builtin_register_map(const std::string& name);

}  // namespace pmu::direct
