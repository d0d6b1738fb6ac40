#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "daemon/http/message.h"
#include "daemon/http/rate_limit.h"
#include "daemon/http/tls_context.h"

namespace pmu {

/// Each user's bcrypt hash.
using Users = std::map<std::string, std::string>;

/// A file in the format of Prometheus' exporter toolkit, with the files that it names read in.
struct WebConfigFile {
  std::optional<TlsSettings> tls;
  Users users;  ///< If there are none, no password is asked for.
  Headers headers;
  RateLimit rate_limit;
  std::vector<std::string> warnings;  ///< What it asks for that is harmless to ignore.
};

/// No error quotes a password, a hash or a key, wherever in the file it was put.
Result<WebConfigFile> load_web_config(const std::string& path);

}  // namespace pmu
