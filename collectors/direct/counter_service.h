#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/labels.h"
#include "collectors/model/reading.h"
#include "collectors/model/source_spec.h"

namespace pmu::direct {

struct FoundBox {
  std::string address;  ///< Names it in a GroupSpec.
  std::string pmu;      ///< Its PMU's name.
  int socket = 0;
  int number = 0;
  CpuId cpu;
  bool per_core = false;
  int counters = 0;
  Labels labels;  ///< Those that only its registers can tell.
  std::string root_bus;
};

struct FoundUnit {
  std::string family;
  std::vector<FoundBox> boxes;
  std::vector<std::string> absent_events;
  std::optional<Error> fault;
};

/// Events to count together on one box.
struct GroupSpec {
  std::string address;
  std::vector<CounterSpec> counters;
};

using GroupId = std::uint64_t;

/// All that a process without privilege can ask of the one that reaches the registers. It names
/// boxes and events, never addresses.
class CounterService {
 public:
  virtual ~CounterService() = default;

  /// Looks for the units of the named register map.
  virtual Result<std::vector<FoundUnit>> survey(const std::string& map) = 0;
  /// Starts to count on a box that a survey found.
  virtual Result<GroupId> open(const GroupSpec& spec) = 0;
  virtual Result<Reading> read(GroupId group) = 0;
  virtual void close(GroupId group) = 0;
};

}  // namespace pmu::direct
