#pragma once

#include "collectors/host/cgroup_accounts.h"
#include "collectors/opener_client/channel.h"

namespace pmu {

/// Opens accounts for the caller, and serves them until it hangs up.
void serve_accounts(Channel& caller, const AccountsOpener& open, const AccountsShape& shape);

}  // namespace pmu
