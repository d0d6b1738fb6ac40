#include "daemon/schedule/affinity.h"

#include <sched.h>

#include <array>

#include "collectors/host/isolation.h"

namespace pmu {
namespace {

constexpr std::size_t kMostCpus = 8192;  // The highest NR_CPUS that Linux can be built with.

}  // namespace

void keep_off_isolated_cpus(const MountPoints& mounts) {
  std::array<cpu_set_t, kMostCpus / CPU_SETSIZE> allowed{};
  if (::sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) return;
  const int before = CPU_COUNT_S(sizeof allowed, allowed.data());
  LocalOpener opener;
  LinuxHost host{opener, mounts};
  for (const int cpu : isolated_cpus(host)) CPU_CLR_S(cpu, sizeof allowed, allowed.data());
  // Setting it unchanged would keep us off the CPUs that come online later.
  const int after = CPU_COUNT_S(sizeof allowed, allowed.data());
  if (after > 0 && after < before) ::sched_setaffinity(0, sizeof allowed, allowed.data());
}

}  // namespace pmu
