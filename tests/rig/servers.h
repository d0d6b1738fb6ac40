#pragma once

#include <string_view>

#include "tests/rig/fake_machine.h"

namespace pmu::test {

/// CPUs are numbered socket by socket, and the threads of a core are neighbours. So by default
/// CPUs 0 to 3 are socket 0 and node 0, and CPUs 4 to 7 are socket 1 and node 1.
struct Shape {
  int sockets = 2;
  int cores = 2;  ///< In each socket.
  int threads = 2;
  int nodes = 1;  ///< In each socket.
};

/// A machine as Linux 6.12 shows it, but with four cache slices and three I/O stacks in a socket.
/// `platform` is the name of a file in config/platforms/ that matches a processor, or "vm" for a
/// guest that has no PMU. Throws for any other.
FakeMachine server(std::string_view platform, Shape shape = {});

/// The `power` PMU, with the domains as perf spells them.
FakePmu rapl(const std::vector<std::string>& domains);

/// A memory controller, or the like, of an Intel uncore: four counters and the usual terms.
FakePmu uncore_pmu(const std::string& name, const std::string& umask = "config:8-15");

}  // namespace pmu::test
