#pragma once

#include <string>
#include <string_view>

#include "collectors/base/result.h"

namespace pmu {

/// Where a daemon is.
struct DaemonUrl {
  bool uses_tls = false;
  std::string credentials;  ///< "user:password", or empty.
  std::string host;
  std::string port;
  std::string prefix;  ///< Of its routes, behind a proxy. It does not end with a slash.

  /// Without the credentials.
  std::string text() const;
};

/// Takes `node`, `node:port` or a URL, also that of /metrics or /history. The port is 10768 unless
/// the URL has one, or has a prefix.
Result<DaemonUrl> parse_daemon_url(std::string_view text);

}  // namespace pmu
