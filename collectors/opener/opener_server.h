#pragma once

#include "collectors/host/descriptor_opener.h"
#include "collectors/host/host.h"
#include "collectors/opener/engine/engine.h"
#include "collectors/opener_client/channel.h"

namespace pmu {

/// What the opener serves. Either may be null, and is then refused.
struct OpenerServices {
  DescriptorOpener* descriptors = nullptr;
  direct::Engine* engine = nullptr;
};

/// Answers requests, and tends the engine between them, until the other end hangs up or sends what
/// is no request.
void serve_requests(Channel& channel, const OpenerServices& services, Host& clock);

}  // namespace pmu
