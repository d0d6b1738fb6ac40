#include "daemon/http/landing_page.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "collectors/base/text.h"
#include "daemon/http/live_page/files.h"
#include "daemon/http/request_fields.h"

namespace pmu {
namespace {

// Nothing comes from another server, and no script runs that is not one of our files.
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'";

constexpr std::string_view kFilesPath = "/-/";
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kFileTypes = {
    {{".js", "text/javascript"}, {".css", "text/css"}, {".svg", "image/svg+xml"}}};

Response page_response(std::string_view type, std::string body) {
  return {200,
          {{"Content-Type", fmt::format("{}; charset=utf-8", type)},
           {"Content-Security-Policy", kContentPolicy},
           {"X-Content-Type-Options", "nosniff"},
           {"Cache-Control", "no-cache"}},
          std::make_shared<const std::string>(std::move(body))};
}

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view{"&<>\"'"}.find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return escaped;
}

}  // namespace

Response landing_page(std::string_view telemetry_path,
                      const std::vector<CollectorState>& collectors) {
  // Relative links still work behind a proxy that serves the exporter under a prefix.
  const std::string metrics = "." + percent_encoded(telemetry_path);
  std::string rows;
  for (const CollectorState& collector : collectors) {
    rows += fmt::format(R"(<tr class="{0}"><td><a href="{1}?collect%5B%5D={2}">{3}</a></td>)"
                        "<td>{0}</td><td>{4}</td><td>{5}</td></tr>\n",
                        to_string(collector.reason), metrics, percent_encoded(collector.name),
                        html_text(collector.name), html_text(collector.message),
                        html_text(collector.fix));
  }
  return page_response("text/html",
                       fmt::format(fmt::runtime(live_page_file("page.html")),
                                   fmt::arg("metrics", metrics), fmt::arg("collectors", rows)));
}

std::optional<Response> landing_page_part(std::string_view path) {
  if (!path.starts_with(kFilesPath)) return std::nullopt;
  const std::string_view text = live_page_file(path.substr(kFilesPath.size()));
  for (const auto& [ending, type] : kFileTypes) {
    if (!text.empty() && path.ends_with(ending)) return page_response(type, std::string{text});
  }
  return std::nullopt;
}

}  // namespace pmu
