#include "daemon/http/daemon_url.h"

#include <fmt/core.h>

#include <regex>

#include "collectors/base/text.h"
#include "daemon/http/request_fields.h"

namespace pmu {

std::string DaemonUrl::text() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return fmt::format("{}://{}:{}{}", uses_tls ? "https" : "http", is_ipv6 ? "[" + host + "]" : host,
                     port, prefix);
}

Result<DaemonUrl> parse_daemon_url(std::string_view text) {
  constexpr std::size_t kLongestUrl = 1024;
  static const std::regex form{
      R"((?:(https?)://)?(?:([^/]*)@)?(?:\[([0-9a-f:.]+)\]|([\w.-]*))(?::(\d{1,5}))?)"
      R"(((?:/[\w.~%:@+-]+)*?)(?:/metrics|/history)?/?(?:[?#].*)?)",
      std::regex::icase};
  const std::string given{trim(text)};
  std::smatch parts;
  if (given.size() > kLongestUrl || !std::regex_match(given, parts, form))
    return invalid("the URL must be like node1, node1:10768 or https://user:password@node1:10768");
  DaemonUrl url{.uses_tls = to_lower(parts.str(1)) == "https",
                .credentials = percent_decoded(parts.str(2), '+').value_or(parts.str(2)),
                .host = parts.str(3) + parts.str(4),
                .port = parts.str(5),
                .prefix = parts.str(6)};
  if (url.host.empty()) url.host = "localhost";
  if (url.port.empty()) url.port = url.prefix.empty() ? "10768" : url.uses_tls ? "443" : "80";
  return url;
}

}  // namespace pmu
