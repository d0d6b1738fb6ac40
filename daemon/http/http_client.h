#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "collectors/base/result.h"
#include "collectors/base/time.h"
#include "daemon/http/daemon_url.h"
#include "daemon/http/message.h"

namespace pmu {

/// Gets a route, hands over its body piece by piece, and gives the headers. Any status but 200 is
/// an error, with the daemon's own words. Each step may take `patience`.
Result<Headers> http_get(const DaemonUrl& url, const std::string& route, Duration patience,
                         const std::function<Result<void>(std::string_view)>& take);

}  // namespace pmu
