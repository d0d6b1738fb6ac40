#pragma once

#include "collectors/host/cgroup_accounts.h"

namespace pmu {

/// Loads the BPF program. Nothing is pinned, so all of it goes with this process at the latest.
Result<std::unique_ptr<CgroupAccounts>> open_bpf_accounts(const AccountsShape& shape);

}  // namespace pmu
