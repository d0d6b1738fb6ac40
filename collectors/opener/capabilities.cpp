#include "collectors/opener/capabilities.h"

#include <sys/capability.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <type_traits>

namespace pmu {
namespace {

using Capabilities = std::unique_ptr<std::remove_pointer_t<cap_t>, int (*)(void*)>;

}  // namespace

bool has_capability(int capability) {
  const Capabilities held{::cap_get_proc(), ::cap_free};
  cap_flag_value_t value = CAP_CLEAR;
  ::cap_get_flag(held.get(), capability, CAP_EFFECTIVE, &value);
  return value == CAP_SET;
}

Result<void> keep_only_capabilities(const std::vector<int>& kept) {
  const Capabilities wanted{::cap_init(), ::cap_free};
  for (cap_value_t capability = 0; capability < ::cap_max_bits(); ++capability) {
    if (std::ranges::count(kept, capability) == 0) {
      // Only CAP_SETPCAP may shrink the bounding set. Without it, no_new_privs does the same job.
      ::cap_drop_bound(capability);
    } else if (has_capability(capability)) {
      ::cap_set_flag(wanted.get(), CAP_PERMITTED, 1, &capability, CAP_SET);
      ::cap_set_flag(wanted.get(), CAP_EFFECTIVE, 1, &capability, CAP_SET);
    }
  }
  // The ambient set goes with the inheritable one.
  if (::cap_set_proc(wanted.get()) != 0 || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return system_error(errno, "give up capabilities");
  }
  return {};
}

}  // namespace pmu
