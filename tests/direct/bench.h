#pragma once

#include <memory>
#include <string>
#include <vector>

#include "collectors/opener/engine/engine.h"
#include "tests/direct/fake_registers.h"
#include "tests/rig/fake_host.h"
#include "tests/support/files.h"

namespace pmu::test {

inline constexpr std::uint64_t kEnable = 1 << 22;

/// Where the fake Sapphire Rapids has each socket's discovery table, whose entries are 32 bytes.
constexpr std::uint64_t table_of(int socket) { return 0xd0000000 + 0x800000 * socket; }

/// Counters for one box, from the values of config, and of config1 for them all.
direct::GroupSpec events_on(const std::string& address, const std::vector<std::uint64_t>& configs,
                            std::uint64_t config1 = 0);
SourceSpec source_of(const direct::GroupSpec& group);

/// The real engine on a fake two-socket server with a small uncore, whose addresses are stated here
/// and not taken from the register map.
class Bench {
 public:
  /// `map` is haswell-ep, skylake-sp, icelake-sp or sapphirerapids.
  explicit Bench(std::string map);

  /// One more instance on the same machine, after its survey.
  std::unique_ptr<direct::Engine> new_engine();
  /// The one that the calls below use. It starts when first asked for.
  direct::Engine& engine();
  /// Ends it, as at SIGTERM.
  void stop() { engine_.reset(); }
  /// Ends it without letting it write, as kill -9 does.
  void kill();

  /// The unit as a survey finds it now.
  direct::FoundUnit unit(const std::string& family);
  /// Throws if it is refused.
  direct::GroupId open(const direct::GroupSpec& spec);
  /// The counts since the group was opened. Throws if it is refused.
  std::vector<std::uint64_t> counts(direct::GroupId group);
  /// Lets time pass, and tends the engine when it asks.
  void pass(Duration time);

  void add_function(const std::string& function, int id);
  void hide_function(const std::string& function);

  FakeHost host;
  FakeRegisters registers;
  ScratchFolder folder;

 private:
  void add_ubox(const std::string& function, int id, int socket, std::uint64_t node_id,
                std::uint64_t node_map);
  void add_box(Register control, int control_step, std::uint64_t counter,
               std::uint64_t enable = kEnable);
  void build_haswell(int socket);
  void build_skylake(int socket);
  void build_ice_lake(int socket);
  void build_sapphire_rapids(int socket);

  std::string map_;
  std::unique_ptr<direct::Engine> engine_;
};

}  // namespace pmu::test
