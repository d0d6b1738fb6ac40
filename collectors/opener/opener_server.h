#pragma once

#include "collectors/host/cgroup_accounts.h"
#include "collectors/host/descriptor_opener.h"
#include "collectors/host/host.h"
#include "collectors/opener/engine/engine.h"
#include "collectors/opener_client/channel.h"

namespace pmu {

/// Answers requests in turn, and tends the engine between them, until the other end hangs up or
/// sends what is no request. Without an engine, every request is refused.
void serve_registers(Channel& channel, direct::Engine* engine, Host& clock);

/// Answers each request on a thread of its own, so that one that is stuck in a driver holds up no
/// other. It returns when the other end has hung up and every request has been answered.
/// `accounts` is empty if they are not to be served.
void serve_descriptors(Channel& channel, DescriptorOpener& opener, const AccountsOpener& accounts);

}  // namespace pmu
