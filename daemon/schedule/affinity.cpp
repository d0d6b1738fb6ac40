#include "daemon/schedule/affinity.h"

#include "collectors/host/affinity.h"
#include "collectors/host/isolation.h"

namespace pmu {

void keep_off_isolated_cpus(const MountPoints& mounts) {
  LocalOpener opener;
  LinuxHost host{opener, mounts};
  keep_off_cpus(isolated_cpus(host));
}

}  // namespace pmu
