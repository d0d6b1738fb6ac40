#include "daemon/http/request_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "collectors/base/text.h"

namespace pmu {
namespace {

/// What comes before the first `separator`, and what comes after it.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + 1)};
}

/// A client that is set up for a proxy sends the whole URL (RFC 9112, section 3.2.2).
std::string_view without_origin(std::string_view path) {
  const std::size_t scheme_end = path.find("://");
  if (path.starts_with('/') || scheme_end == std::string_view::npos) return path;
  const std::size_t start = path.find('/', scheme_end + 3);
  return start == std::string_view::npos ? "/" : path.substr(start);
}

/// The weight in "q=0.5". One that cannot be read accepts nothing: plain text is always safe.
double weight(std::string_view parameter) {
  if (trim(parameter).empty()) return 1;
  const auto [name, value] = cut(parameter, '=');
  return trim(name) == "q" ? parse_double(value).value_or(0) : 0;
}

}  // namespace

std::string percent_encoded(std::string_view text) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string encoded;
  for (const char letter : text) {
    if (kPlain.find(letter) != std::string_view::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return encoded;
}

std::optional<std::string> percent_decoded(std::string_view text, char plus_means) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      decoded += text[i] == '+' ? plus_means : text[i];
      continue;
    }
    const std::string_view digits = text.substr(i + 1, 2);
    unsigned char byte = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    if (end - digits.data() != 2) return std::nullopt;
    decoded += static_cast<char>(byte);
    i += 2;
  }
  return decoded;
}

std::optional<Target> parse_target(std::string_view target) {
  const auto [encoded_path, query] = cut(target, '?');
  auto path = percent_decoded(without_origin(encoded_path), '+');
  if (!path) return std::nullopt;

  Target parsed{*std::move(path)};
  std::set<std::string> collectors;
  for (const std::string_view parameter : split(query, '&')) {
    const auto [encoded_name, encoded_value] = cut(parameter, '=');
    const auto name = percent_decoded(encoded_name, ' ');
    const auto value = percent_decoded(encoded_value, ' ');
    if (!name || !value) return std::nullopt;
    if (*name == "collect[]") collectors.insert(*value);
    parsed.parameters.emplace_back(*name, *value);
  }
  parsed.collectors.assign(collectors.begin(), collectors.end());
  return parsed;
}

bool prefers_gzip(std::string_view accept_encoding) {
  std::optional<double> gzip;
  std::optional<double> identity;
  double others = 0;
  const std::string choices = to_lower(accept_encoding);
  for (const std::string_view choice : split(choices, ',')) {
    const auto [padded_coding, parameter] = cut(choice, ';');
    const std::string_view coding = trim(padded_coding);
    if (coding == "gzip" || coding == "x-gzip") gzip = weight(parameter);
    if (coding == "identity") identity = weight(parameter);
    if (coding == "*") others = weight(parameter);
  }
  return gzip.value_or(others) > 0 && gzip.value_or(others) >= identity.value_or(others);
}

std::optional<Duration> scrape_time_allowed(std::string_view timeout_header) {
  if (timeout_header.empty()) return kDefaultScrapeTime;
  const auto timeout = parse_double(timeout_header);
  if (!timeout || *timeout <= 0) return std::nullopt;
  const double margin = std::min(0.5, *timeout / 4);
  return from_seconds(std::min(*timeout - margin, to_seconds(kLongestScrapeTime)));
}

}  // namespace pmu
